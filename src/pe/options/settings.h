// What the options, .def files and .drectve sections say of the image. Failures are reported.
#pragma once

#include "pe/link.h"

// Fills in link->image, once the inputs are open.
bool pe_read_settings(PeLink *link);
// Sets the sizes of the stack and the heap, once every .drectve has been read.
bool pe_settle_sizes(PeLink *link);

// Wants the entry symbol, unless -e gives an address; and after binding, checks it.
void pe_want_entry(PeLink *link);
void pe_check_entry(PeLink *link);
