// Options that choose and rename the symbols of .symtab by their names.
#pragma once

#include "elf/synthetic/tally.h"

// Before the tally: reads --retain-symbols-file, and makes the definitions that it omits IS_UNLISTED.
bool choose_retained_symbols(Link *link);

// For -z unique-symbol, after the files' own tallies and before they are summed: adds .N to repeated locals.
void make_local_names_unique(Link *link);
