// For suggesting the option that a mistyped one meant.
#pragma once

#include "base/bytes.h"

#define LONGEST_KNOWN_NAME 63

// How many characters must be added, removed or changed. `known` is a name from a table.
static inline size_t edit_distance(const char *typed, size_t typed_length, const char *known)
{
    size_t known_length = strnlen(known, LONGEST_KNOWN_NAME), costs[LONGEST_KNOWN_NAME + 1];
    for (size_t j = 0; j <= known_length; j++)
        costs[j] = j;
    for (size_t i = 0; i < typed_length; i++) {
        size_t diagonal = costs[0]++;
        for (size_t j = 1; j <= known_length; j++) {
            size_t changed = diagonal + (typed[i] != known[j - 1]);
            diagonal = costs[j];
            costs[j] = min_u64(changed, min_u64(costs[j], costs[j - 1]) + 1);
        }
    }
    return costs[known_length];
}
