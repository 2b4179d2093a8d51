// Long import libraries, whose members are ordinary objects with their own pieces of the import tables.
// Failures are reported.
#pragma once

#include "pe/link.h"

// Where --delayload names the DLL, turns the members into plain imports. After resolving.
void pe_delay_long_imports(PeLink *link);
// Checks that sorting has put each slot of a long import library in the table of its own DLL.
void pe_check_long_imports(const PeLink *link, PeSection *const *slots, uint32_t count);
