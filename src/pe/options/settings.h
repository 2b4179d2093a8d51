// What the options, .def files and .drectve sections say of the image. Failures are reported.
#pragma once

#include "pe/link.h"

// Fills in link->image, once the inputs are open.
bool pe_read_settings(PeLink *link);
// Sets the sizes of the stack and the heap, once every .drectve has been read.
bool pe_settle_sizes(PeLink *link);

// Moves `text` past the number. False if there is none, or it is over the limit.
bool pe_take_number(const char **text, int radix, uint64_t limit, uint64_t *value);
