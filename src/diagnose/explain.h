// Makes diagnostics useful once a link has ended, in any format: finds their source lines, and says what
// to do.
//
// The stages report only what they have at hand, so a link with nothing to report pays nothing, and one
// with a flood of errors pays only for those that will be shown. All of it runs on worker 0, with
// diagnostics muted, and the link may have stopped at any stage.
#pragma once

#include "base/archive.h"
#include "diagnose/report.h"
#include "dwarf/unit.h"

// Where an InputPlace's `origin` and `offset` lie.
typedef struct {
    uint32_t file;    // below Explainer.file_count
    uint64_t address; // as the file's symbols and debug information have it: see object_address()
    bool is_code, is_zeros;
    bool has_source;      // false outside loaded sections
    const char *symbol;   // if it is known already, as for a common symbol
    const char *argument; // the object, or its archive
    const void *contents; // the file's bytes, which tell whether one file was given twice
} Spot;

// For formats in which each section of an object starts at 0.
static inline uint64_t object_address(uint32_t section_index, uint64_t offset)
{
    return ((uint64_t)(section_index + 1) << 36) + offset;
}

typedef struct {
    uint64_t address, size; // a size that is too large ends at the next symbol
    const char *name;
} SymbolExtent;

typedef VEC(SymbolExtent) SymbolExtents;

// How a definition just fails to meet a reference. The likeliest causes come first.
typedef enum {
    MISS_NONE,
    // The name is right.
    MISS_HIDDEN_REFERENCE,  // only a shared library defines it
    MISS_HIDDEN_DEFINITION, // and a shared library needs it
    MISS_VERSION,
    MISS_INDIRECT, // in a library that only another library names
    MISS_NOT_EXPORTED,
    MISS_STATIC,
    // It is close.
    MISS_DECORATION, // what follows the @ differs
    MISS_C_DEFINITION,
    MISS_CXX_DEFINITION,
    MISS_RUST_HASH,
    MISS_SIGNATURE,
    MISS_SCOPE,
    MISS_SPELLING,
} MissKind;

typedef struct {
    MissKind kind;
    const char *name; // as the file has it
    uint32_t file;    // of two equal misses, the one in the lower file is shown
    uint32_t index;   // for place_of_definition()
    bool is_function;
} NearMiss;

typedef struct {
    Diagnostic *diagnostic;
    const char *name;    // without any @ and what follows it
    const char *version; // what follows, or null
    NearMiss miss;
    bool has_vtable;    // it is a class's type information, and the class's vtable is defined
    TextList libraries; // "-lNAME" or a path, for each that would define it; the best first
} MissingSymbol;

typedef struct NameSearch NameSearch;
typedef struct LibraryScan LibraryScan;

// What a linker knows. Each call gets `link`.
typedef struct {
    Worker *worker;
    void *link;
    NameStyle style;
    uint32_t file_count, error_limit;

    Spot (*find_spot)(void *link, const void *origin, uint64_t offset);
    // Of several names for one place the last is taken, so globals should follow locals.
    void (*list_symbols)(void *link, uint32_t file, SymbolExtents *symbols);
    // Null if the file has none, or it cannot be read.
    const DwarfData *(*read_dwarf)(void *link, uint32_t file);

    // Calls offer_global() for every name that is or could be defined, and offer_local() for every local.
    void (*offer_definitions)(void *link, NameSearch *search);
    InputPlace (*place_of_definition)(void *link, const NearMiss *miss);

    // Where -l looks.
    TextList library_directories;

    // The rest may be null.

    // Edits the sorted list before any is chosen.
    void (*prepare)(void *link, DiagnosticList *all);
    // Why a global that has the wanted name, up to any @, did not serve; and the hint for a kind of miss that
    // comes before MISS_STATIC.
    MissKind (*judge_namesake)(void *link, const MissingSymbol *symbol, const NearMiss *found);
    void (*hint_at_namesake)(void *link, const MissingSymbol *symbol);
    // Further places in which to look for a library that defines a symbol.
    void (*add_directories)(void *link, TextList *directories);
    // Calls note_definition() for what the library would define, and returns the argument that adds it to
    // the link. Without this, only archives' indexes are read.
    const char *(*scan_library)(void *link, LibraryScan *scan, const char *name, const char *path);
    // Adds a hint to a library that was not found, and returns true, if there is a plain cause.
    bool (*hint_at_library)(void *link, Diagnostic *diagnostic);
} Explainer;

void explain_diagnostics(const Explainer *explainer);

// For offer_definitions(). The first two fill in `kind` unless a local comes with one.
void offer_global(NameSearch *search, NearMiss found);
void offer_local(NameSearch *search, NearMiss found);
// A name that counts only if it is just the one wanted; with a version wanted, as MISS_VERSION.
void offer_exact(NameSearch *search, NearMiss found);

// For scan_library().
void note_definition(LibraryScan *scan, const char *name, size_t length, const char *version);
void note_archive_index(LibraryScan *scan, const Archive *archive);
