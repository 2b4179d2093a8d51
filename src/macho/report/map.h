// -map: the files, sections and symbols of the output, in ld64's form.
#pragma once

#include "macho/link.h"

// Does nothing without the option. Worker 0, after layout.
bool macho_write_map(MachoLink *link);
