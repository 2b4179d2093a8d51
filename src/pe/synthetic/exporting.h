// Which symbols of a link are exported. src/pe/exports makes the tables and files from them.
#pragma once

#include "pe/exports/exports.h"
#include "pe/link.h"

// While resolving.
void pe_want_exports(PeLink *link, const ExportList *exports);
// After resolving: decides whether export is automatic, and what it leaves out.
bool pe_prepare_exports(PeLink *link);
// Any thread.
bool pe_exports_automatically(const PeLink *link, Worker *worker, const PeFile *file, const PeSymbol *symbol);

// After binding: lists the exports, and keeps them from being collected.
void pe_gather_exports(PeLink *link);
bool pe_make_export_table(PeLink *link);
void pe_fill_export_table(PeLink *link);
// --out-implib and --output-def.
bool pe_write_export_files(PeLink *link);
