#include "base/sort.h"

typedef struct {
    size_t item_size;
    Compare compare;
    const void *context;
    Arena *arena;
    uint8_t *spare;
    size_t spare_count;
} Sorter;

static void merge_sort(Sorter *sorter, uint8_t *items, size_t count)
{
    if (count < 2)
        return;
    size_t size = sorter->item_size, half = count / 2;
    uint8_t *right = items + half * size, *end = items + count * size;
    merge_sort(sorter, items, half);
    merge_sort(sorter, right, count - half);
    if (sorter->compare(right - size, right, sorter->context) <= 0)
        return;

    if (!sorter->spare)
        sorter->spare = arena_alloc_array(sorter->arena, sorter->spare_count, size, 64);
    uint8_t *left = memcpy(sorter->spare, items, half * size), *left_end = left + half * size;
    for (; left < left_end && right < end; items += size) {
        uint8_t **smaller = sorter->compare(left, right, sorter->context) <= 0 ? &left : &right;
        memcpy(items, *smaller, size);
        *smaller += size;
    }
    memcpy(items, left, (size_t)(left_end - left));
}

void sort_stable(Arena *arena, void *items, size_t count, size_t item_size, Compare compare,
                 const void *context)
{
    Sorter sorter = {item_size, compare, context, arena, NULL, count / 2};
    merge_sort(&sorter, items, count);
}

void sort_by_high_half(uint64_t *keys, uint64_t *spare, size_t count)
{
    enum { DIGITS = 4, BITS = 8, VALUES = 1 << BITS };
    size_t starts[DIGITS][VALUES] = {{0}};
    for (size_t i = 0; i < count; i++)
        for (unsigned digit = 0; digit < DIGITS; digit++)
            starts[digit][(keys[i] >> (32 + digit * BITS)) % VALUES]++;

    uint64_t *from = keys, *to = spare;
    for (unsigned digit = 0; digit < DIGITS && count; digit++) {
        unsigned shift = 32 + digit * BITS;
        size_t *start = starts[digit];
        if (start[(from[0] >> shift) % VALUES] == count)
            continue;
        for (size_t value = 0, total = 0; value < VALUES; value++) {
            size_t here = start[value];
            start[value] = total;
            total += here;
        }
        for (size_t i = 0; i < count; i++)
            to[start[(from[i] >> shift) % VALUES]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != keys)
        memcpy(keys, from, count * sizeof *keys);
}
