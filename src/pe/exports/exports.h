// What an image exports, as plain records that know nothing of a link's state.
//
// The linker gathers exports from .def files, from .drectve and from automatic export, binds each to its
// symbol, and calls exports_settle(). After layout it fills in each `rva` and writes the directory.
//
// A "C name" is a symbol's name without the underscore that i386 puts before it.
#pragma once

#include "base/runtime.h"

typedef struct {
    const char *name;       // the C name by which other programs refer to it
    const char *symbol;     // what it stands for, as symbol tables spell it; null for a forwarder
    const char *forward;    // "library.name" or "library.#7"; null unless it is a forwarder
    const char *table_name; // in the export table; may be null until exports_settle()
    const char *origin;     // the file that asked for it; null for an automatic export
    uint32_t symbol_index;  // for the linker's own use
    uint32_t rva;           // of the symbol, once there are addresses
    uint16_t ordinal;       // 0 until exports_settle(), unless one was asked for
    bool has_no_name;       // it can be imported only by ordinal
    bool is_data;           // the import library gets no thunk for it
    bool is_constant;       // the import library makes the plain name mean the address's slot
    bool is_private;        // the import library leaves it out
} PeExport;

typedef VEC(PeExport) ExportList;

typedef struct {
    // Set by the linker.
    ExportList exports;
    const char *image_name; // "example.dll"
    uint16_t machine;       // as in a COFF header
    bool has_underscores;   // symbols are C names after an underscore, as on i386
    bool kill_at, add_stdcall_alias;
    // Set by exports_settle(), which also sorts the exports by `table_name`.
    uint32_t first_ordinal, slot_count, name_count;
    uint32_t directory_size;
    ExportList synonyms; // further names for an entry of the table, which only the import library has
} ExportTable;

const char *symbol_for_c_name(Arena *arena, bool has_underscores, const char *name);
const char *c_name_of_symbol(bool has_underscores, const char *symbol);
// "f" for "f@8", "@f@8" and "f@@8". Any other C name is returned itself.
const char *undecorated_name(Arena *arena, const char *name);

// For the parsers. The first returns whether the word is DATA, NONAME or the like. In the second, `target` is
// what follows "name =", or null.
bool export_set_flag(PeExport *export, const char *word);
void export_set_target(Arena *arena, bool has_underscores, PeExport *export, const char *target);

// Adds the export that `-export:VALUE` in an object's .drectve asks for. The value still has its quotes.
// Reports failure.
bool export_from_directive(Worker *worker, bool has_underscores, const char *value, const char *file,
                           uint64_t order, ExportList *list);

// Joins repeats, applies --kill-at and --add-stdcall-alias, gives out ordinals, and reports conflicts.
// A stdcall fix-up must by now have put the decorated name in `symbol`. Of two exports with one name the
// earlier counts, so a .def file's go first and automatic ones last.
bool exports_settle(Worker *worker, ExportTable *table);

// Writes `directory_size` bytes, for the address `rva`, a multiple of 4. `out` is zeroed.
void export_directory_write(const ExportTable *table, uint32_t rva, uint32_t time_stamp, uint8_t *out);

// --out-implib, from a settled table. Reports failure.
bool import_library_write(Worker *worker, const ExportTable *table, const char *path);
