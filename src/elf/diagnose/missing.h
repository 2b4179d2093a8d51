// Hints for symbols and libraries that are missing. Worker 0, with diagnostics muted.
#pragma once

#include "elf/link.h"

typedef VEC(Diagnostic *) DiagnosticPointers;

void hint_at_undefined_symbols(Link *link, const DiagnosticPointers *diagnostics);
void hint_at_missing_libraries(Link *link, const DiagnosticPointers *diagnostics);

// The rest is for the files of this folder.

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
    MISS_C_DEFINITION,
    MISS_CXX_DEFINITION,
    MISS_RUST_HASH,
    MISS_SIGNATURE,
    MISS_SCOPE,
    MISS_SPELLING,
} MissKind;

typedef struct {
    MissKind kind;
    const char *name;      // as the file has it
    const InputFile *file; // null for an archive member that is not in the link
    FileId member;
    uint32_t index; // in the file's symbols
} NearMiss;

typedef struct {
    Diagnostic *diagnostic;
    const char *name;    // without any version
    const char *version; // or null
    NearMiss miss;
    TextList libraries; // "-lNAME" or a path, for each that would define it; the best first
} MissingSymbol;

typedef VEC(MissingSymbol) MissingSymbols;

// These fill in `miss` and `libraries`.
void find_near_misses(Link *link, const MissingSymbols *missing);
void find_defining_libraries(Link *link, const MissingSymbols *missing);

// Whether two names differ only in case, or by one character added, changed or swapped with the next.
bool is_misspelling(const char *a, const char *b);
