// Writing unsigned LEB128 numbers. reader.h reads them.
#pragma once

#include "base/vec.h"

#define LONGEST_LEB128 10

// Returns its end.
static inline uint8_t *put_uleb128(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static inline void append_uleb128(Arena *arena, TextBuffer *text, uint64_t value)
{
    VEC_RESERVE(arena, text, LONGEST_LEB128);
    uint8_t *start = (uint8_t *)text->items;
    text->count = (uint32_t)(put_uleb128(start + text->count, value) - start);
}
