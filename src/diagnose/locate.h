// From a spot in an input to the symbol that holds it, and to its line in the source.
//
// A file's tables are built when it is first asked about. Debug information that is missing or damaged
// gives no answer and no error. Worker 0.
#pragma once

#include "diagnose/explain.h"

typedef struct Locator Locator;

Locator *locator_new(const Explainer *explainer);

// The name of the function or variable, as the object has it, or null.
const char *locate_symbol(Locator *locator, const Spot *spot);
// In code, the statement's position, or with `is_definition` the function's. In data, the variable's.
SourcePosition locate_source(Locator *locator, const Spot *spot, bool is_definition);
