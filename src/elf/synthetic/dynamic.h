// .dynamic and .interp.
#pragma once

#include "elf/link.h"

// Before layout, once the other synthetic sections' presence is known. Adds its strings to .dynstr.
void size_dynamic_section(Link *link);
// After layout, once symbols have addresses.
bool fill_dynamic_section(Link *link);
