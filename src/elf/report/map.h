// -Map, -M and --cref.
#pragma once

#include "elf/link.h"

// Once symbols have addresses. Does nothing unless one of them is asked for.
bool write_link_map(Link *link);
