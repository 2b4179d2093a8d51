// .gnu.version_d and .gnu.version_r: the versions that the output defines and those that it needs.
#pragma once

#include "elf/link.h"

// After the tally. Gives each needed version its index.
bool build_version_tables(Link *link);
