// What the readers of COFF and Mach-O share as they fill in the public records.
#pragma once

#include "base/vec.h"

#include <veld/veld.h>

// `names` has one for each number from 0, between spaces, and "-" for a gap. Null for a number that has none.
const char *name_of_number(Arena *arena, const char *prefix, const char *names, uint32_t number);

typedef VEC(veld_symbol *) PlacedSymbols;

// For a format that records no sizes: each symbol reaches to the next, or to the end of its section. All have
// a section. It sorts the list.
void infer_symbol_sizes(Arena *arena, PlacedSymbols *placed);
