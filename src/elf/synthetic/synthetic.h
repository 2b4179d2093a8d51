// The sections that the linker makes: the two steps around layout.
#pragma once

#include "elf/link.h"

// After the scan: decides which are needed, and their sizes.
bool size_synthetic_sections(Link *link);
void add_linker_comment(Link *link);
// After layout: gives symbols their addresses, and settles all that the writer will only read.
bool finish_synthetic_sections(Link *link);
