#include "macho/linkedit/function_starts.h"

#include "macho/linkedit/stream.h"

Bytes function_starts_build(Arena *arena, uint64_t image_base, const uint64_t *addresses, size_t count)
{
    TextBuffer stream = {0};
    VEC_RESERVE(arena, &stream, 2 * count);
    // Each is a distance from the one before, and a zero ends the list.
    for (uint64_t i = 0, last = image_base; i < count; last = addresses[i++])
        if (addresses[i] != last)
            append_uleb128(arena, &stream, addresses[i] - last);
    stream_byte(arena, &stream, 0);
    return stream_finish(arena, &stream);
}
