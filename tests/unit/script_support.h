// What the tests of src/script share.
#pragma once

#include "support.h"

// Cuts, repeats or overwrites a few pieces of the text.
static inline Bytes mutate(Worker *worker, uint64_t *seed, const char *original)
{
    static const char punctuation[] = "(){};:,=\"*/#\\[]!<>?0 \n";
    char text[4096];
    size_t size = strlen(original);
    assert_true(size < sizeof text / 2);
    memcpy(text, original, size);
    for (uint32_t edits = 1 + random_below(seed, 3); edits && size; edits--) {
        size_t at = random_below(seed, size), span = min_u64(1 + random_below(seed, 12), size - at);
        switch (random_below(seed, 5)) {
        case 0:
            size = at;
            break;
        case 1:
            memmove(text + at, text + at + span, size - at - span);
            size -= span;
            break;
        case 2:
            memmove(text + at + span, text + at, size - at);
            size += span;
            break;
        case 3:
            text[at] = punctuation[random_below(seed, sizeof punctuation)];
            break;
        default:
            text[at] = (char)random_below(seed, 256);
        }
    }
    return unterminated(worker, text, size);
}
