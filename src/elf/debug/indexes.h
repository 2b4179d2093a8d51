// --gdb-index and --debug-names: sections that let a debugger start without reading all the debug data.
#pragma once

#include "elf/link.h"

// After collection: takes out of the link the input sections that an index replaces.
bool set_aside_index_inputs(Link *link);

// Once addresses are final: appends the indexes to link->outputs.
bool add_debug_indexes(Link *link);
