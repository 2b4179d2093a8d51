#pragma once

#include "base/arena.h"

// The contents of LC_FUNCTION_STARTS, padded to 8 bytes. The addresses do not fall, and may repeat.
Bytes function_starts_build(Arena *arena, uint64_t image_base, const uint64_t *addresses, size_t count);
