// Reports references to undefined symbols, and to symbols that carry a .gnu.warning.
//
// The scan only notes that there are some. Finding where they are is a second walk, which a link that
// has none never makes.
#pragma once

#include "elf/link.h"

void report_references(Link *link);
