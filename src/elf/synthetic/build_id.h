// The build ID: a hash of the hashes of the output's blocks, each taken while the block is in cache.
// Blocks depend only on the layout, so the ID does not depend on threads.
#pragma once

#include "elf/link.h"
#include "options/build_id.h"

// The note's header and its name come before the ID.
#define BUILD_ID_OFFSET 16

void size_build_id(Link *link);
