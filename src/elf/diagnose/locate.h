// From a place in an input section to the symbol that holds it, and to its line in the source.
//
// A file's tables are built when it is first asked about. Debug information that is missing or damaged
// gives no answer and no error. Worker 0.
#pragma once

#include "elf/link.h"

typedef struct Locator Locator;

Locator *locator_new(Link *link);

// The name of the function or variable, as the object has it, or null.
const char *locate_symbol(Locator *locator, const InputSection *section, uint64_t offset);
// In code, the statement's position, or with `is_definition` the function's. In data, the variable's.
SourcePosition locate_source(Locator *locator, const InputSection *section, uint64_t offset,
                             bool is_definition);
