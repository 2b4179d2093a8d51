// Which atoms are in the output, and which come first.
#pragma once

#include "macho/link.h"

// Marks what the roots reach, and notes what its relocations need. Fills in `scanned` and `imports`.
void macho_scan(MachoLink *link);

// These two replace live atoms by their equals.
void macho_merge_literals(MachoLink *link);
void macho_fold_code(MachoLink *link);

// Fills in `ordered`.
void macho_order_atoms(MachoLink *link);
