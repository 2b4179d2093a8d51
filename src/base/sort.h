// Stable sorts. Equal items keep their order, so results never depend on the C library.
#pragma once

#include "base/arena.h"

typedef int (*Compare)(const void *a, const void *b, const void *context);

void sort_stable(Arena *arena, void *items, size_t count, size_t item_size, Compare compare,
                 const void *context);

// Sorts by the high 32 bits, in linear time. `spare` has room for `count` keys.
void sort_by_high_half(uint64_t *keys, uint64_t *spare, size_t count);
