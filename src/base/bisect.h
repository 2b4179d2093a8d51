// Binary search.
#pragma once

// Does what `while (index < end && is_before) index++` does, by halves. So the expression `is_before`, which
// speaks of the variable `index`, must stay false once it has been false.
#define BISECT(index, end, is_before)                                                                        \
    do {                                                                                                     \
        __typeof__(index) bisect_low = (index), bisect_high = (end);                                         \
        while (bisect_low < bisect_high) {                                                                   \
            (index) = bisect_low + (bisect_high - bisect_low) / 2;                                           \
            if (is_before)                                                                                   \
                bisect_low = (index) + 1;                                                                    \
            else                                                                                             \
                bisect_high = (index);                                                                       \
        }                                                                                                    \
        (index) = bisect_low;                                                                                \
    } while (0)
