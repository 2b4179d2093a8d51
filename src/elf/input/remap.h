// --remap-inputs: other files in place of some inputs, with no change to the command that names them.
#pragma once

#include "elf/link.h"

// Before any input is opened: reads the rules from the options and the files that they name.
bool remap_prepare(Link *link);
// The path to open for this one. /dev/null reads as an empty script, and so removes an input.
const char *remapped_path(const Link *link, const char *path);
