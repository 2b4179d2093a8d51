// --separate-debug-file: writes the debug data and the symbol table to a file of their own, and then the
// output without them. The two have one build ID, and the output names the other in .gnu_debuglink.
#pragma once

#include "elf/link.h"

bool write_with_separate_debug_file(Link *link);
