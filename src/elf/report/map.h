// -Map, -M and --cref.
#pragma once

#include "elf/link.h"

// Once symbols have addresses. Does nothing unless one of them is asked for.
bool write_link_map(Link *link);
// The same after layout has failed, if it got far enough: the map shows what overflowed a region.
void write_map_of_failed_layout(Link *link);
