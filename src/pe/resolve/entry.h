// Where the image starts to run. Failures are reported.
#pragma once

#include "pe/link.h"

// Wants the entry symbol, unless -e gives an address.
void pe_want_entry(PeLink *link);
// After binding.
void pe_check_entry(PeLink *link);
// After layout: sets the image's `entry_address`.
void pe_place_entry(PeLink *link);
