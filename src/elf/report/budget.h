// --size-budget: limits on the size of the output and of its sections.
#pragma once

#include "elf/link.h"

// Once every output section has its size. Reports each budget that is exceeded, and what is largest in it.
bool check_size_budgets(const Link *link, uint64_t file_size);
