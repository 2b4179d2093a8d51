// Automatic export: a DLL that asks for no export, or a link with --export-all-symbols, exports every
// global definition but those of the runtime and those that the user leaves out.
//
// Once a filter is filled in, any thread may ask it questions.
#pragma once

#include "pe/exports/exports.h"

typedef struct {
    bool has_underscores;
    NameMap symbols, libraries; // that are left out
} ExportFilter;

void export_filter_init(Arena *arena, ExportFilter *filter, bool has_underscores);
// These take lists with commas or colons between the names. The first is for --exclude-symbols and for
// -exclude-symbols: in .drectve, and the second for --exclude-libs.
void export_filter_exclude_symbols(Arena *arena, ExportFilter *filter, const char *c_names);
void export_filter_exclude_libraries(Arena *arena, ExportFilter *filter, const char *libraries);

// `archive` is null for an object that is in none. Either may have folders before it.
bool export_filter_allows_file(const ExportFilter *filter, const char *archive, const char *object);
// Ask only about symbols that lie in a section or are common, and that are not imports or their thunks.
bool export_filter_allows_symbol(const ExportFilter *filter, const char *symbol);

// `is_data`: the symbol's section holds no code.
PeExport automatic_export(const ExportFilter *filter, const char *symbol, bool is_data);
