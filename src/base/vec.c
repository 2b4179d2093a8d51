#include "base/vec.h"

#include <stdio.h>

void *vec_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t needed,
               size_t item_size)
{
    if (needed > UINT32_MAX)
        arena_out_of_memory(arena);
    *capacity = (uint32_t)min_u64(max_u64(max_u64(needed, 8), 2 * (uint64_t)*capacity), UINT32_MAX);
    void *grown = arena_alloc_array(arena, *capacity, item_size, item_size % 64 ? 16 : 64);
    if (count)
        memcpy(grown, items, count * item_size);
    return grown;
}

void text_append(Arena *arena, TextBuffer *text, const void *bytes, size_t size)
{
    VEC_RESERVE(arena, text, size + 1);
    if (size)
        memcpy(text->items + text->count, bytes, size);
    text->count += (uint32_t)size;
    text->items[text->count] = '\0';
}

void text_format(Arena *arena, TextBuffer *text, const char *format, ...)
{
    for (size_t needed = 128;;) {
        VEC_RESERVE(arena, text, needed);
        size_t room = text->capacity - text->count;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(text->items + text->count, room, format, arguments);
        va_end(arguments);
        if (length < 0)
            arena_out_of_memory(arena);
        if ((size_t)length < room) {
            text->count += (uint32_t)length;
            return;
        }
        needed = (size_t)length + 1;
    }
}
