// Ordering by a profile of calls: --call-graph-profile-sort and --call-graph-ordering-file.
#pragma once

#include "elf/optimize/numbers.h"

// The sections that the profile names, in the order to give them. Reports a damaged profile.
SectionList order_by_profile(Link *link, SectionNumbers numbers);
