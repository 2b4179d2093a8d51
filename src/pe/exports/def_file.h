// Module-definition (.def) files, in the dialects of both GNU ld and Microsoft's linker.
#pragma once

#include "pe/exports/exports.h"

// IMPORTS [name =] library.entry
typedef struct {
    const char *symbol;  // as symbol tables spell it, without __imp_
    const char *library; // "example.dll"
    const char *name;    // null for an import by ordinal
    uint16_t ordinal;
} DefImport;

// SECTIONS name READ WRITE EXECUTE SHARED
typedef struct {
    const char *name;
    uint32_t flags; // COFF_SECTION_READ, _WRITE, _EXECUTE and _SHARED
} DefSection;

typedef struct {
    bool is_set;
    uint64_t value;
} DefNumber;

// A zeroed one is empty.
typedef struct {
    const char *image_name; // from LIBRARY or NAME, with its suffix; may be null
    bool is_library;        // there is a LIBRARY statement
    DefNumber image_base, stack_reserve, stack_commit, heap_reserve, heap_commit;
    DefNumber major_version, minor_version;
    ExportList exports;
    VEC(DefImport) imports;
    VEC(DefSection) sections;
    TextList excluded_symbols; // C names, for export_filter_exclude_symbols()
} DefFile;

// Adds what the text says to `def`. Reports failure.
bool def_file_parse(Worker *worker, const char *path, Bytes text, bool has_underscores, DefFile *def);

// Whether veld or GNU ld could take the word for something other than a name.
bool def_is_keyword(const char *name);
// --output-def, from a settled table and whatever .def files said. Reports failure.
bool def_file_write(Worker *worker, const ExportTable *table, const DefFile *def, const char *path);
