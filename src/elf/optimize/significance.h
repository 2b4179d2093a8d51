// Which sections the program could tell apart by their addresses, and so must not be folded.
#pragma once

#include "elf/optimize/numbers.h"

// Returns a flag for each section, by number. With --icf=all, only --keep-unique sets it for code.
const bool *find_significant_sections(Link *link, SectionNumbers numbers);
