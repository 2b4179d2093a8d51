// The messages about symbols and libraries that every format gives in the same words.
#pragma once

#include "base/diag.h"

// Values of Diagnostic.code that explain_diagnostics() acts on. `subject` is the symbol, as the object has
// it, or the name after -l.
#define CODE_UNDEFINED_SYMBOL "undefined-symbol"
#define CODE_DUPLICATE_SYMBOL "duplicate-symbol"
#define CODE_LIBRARY_NOT_FOUND "library-not-found"

typedef struct {
    bool demangles;
    bool has_underscores; // the compiler puts one before every name
} NameStyle;

// The name as messages show it.
const char *styled_name(Arena *arena, NameStyle style, const char *name);

static inline bool has_code(const Diagnostic *diagnostic, const char *code)
{
    return diagnostic->code && same_text(diagnostic->code, code);
}

void add_hint(Arena *arena, Diagnostic *diagnostic, const char *format, ...) PRINTF_LIKE(3, 4);

#define REFERENCES_SHOWN 3

// The first few references to a symbol, and how many there are. A zeroed one is empty.
typedef struct {
    InputPlace first[REFERENCES_SHOWN];
    uint64_t count;
} ReferenceSummary;

void add_references(Arena *arena, Diagnostic *diagnostic, const ReferenceSummary *references);

// Records for diag_report().
Diagnostic undefined_symbol_error(Arena *arena, NameStyle style, uint64_t order, const char *name,
                                  const ReferenceSummary *references);
// For a relocation that cannot be applied. Any hints in `text` come after its place.
Diagnostic reference_error(Arena *arena, uint64_t order, const char *text, InputPlace place);
Diagnostic duplicate_symbol_error(Arena *arena, NameStyle style, uint64_t order, const char *name,
                                  InputPlace first, InputPlace second);

// For -l: that no directory has the library, and that a file is passed over. `error` is an errno value, or 0
// for a library that is for another target.
void report_missing_library(Worker *worker, const char *name, const TextList *directories);
void warn_of_skipped_library(Worker *worker, const char *path, const char *name, int error);
