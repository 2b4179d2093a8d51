// Hints for symbols and libraries that are missing. For the files of this folder.
#pragma once

#include "diagnose/explain.h"

typedef VEC(Diagnostic *) DiagnosticPointers;
typedef VEC(MissingSymbol) MissingSymbols;

void hint_at_undefined_symbols(const Explainer *explainer, const DiagnosticPointers *diagnostics);
void hint_at_missing_libraries(const Explainer *explainer, const DiagnosticPointers *diagnostics);

// These fill in `miss` with `has_vtable`, and `libraries`.
void find_near_misses(const Explainer *explainer, const MissingSymbols *missing);
void find_defining_libraries(const Explainer *explainer, const MissingSymbols *missing);

// The name as the source language's mangling gives it.
static inline const char *without_underscore(const Explainer *explainer, const char *name)
{
    return name + (explainer->style.has_underscores && name[0] == '_');
}

// Whether two names differ only in case, or by one character added, changed or swapped with the next.
bool is_misspelling(const char *a, const char *b);
