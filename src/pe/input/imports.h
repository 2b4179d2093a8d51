// Files that stand for a DLL: the DLL itself, members of import libraries, and the IMPORTS of .def files.
// Each becomes a list of PeImport. Failures are reported.
#pragma once

#include "pe/link.h"

#define PE_SLOT_PREFIX "__imp_"

bool pe_read_short_import(const PeLink *link, Worker *worker, PeFile *file);
bool pe_read_dll(const PeLink *link, Worker *worker, PeFile *file);
void pe_read_def_imports(const PeLink *link, Worker *worker, PeFile *file);

bool pe_is_delayed(const PeLink *link, const char *library);
