// Appending to the byte streams of __LINKEDIT.
#pragma once

#include "base/leb128.h"

static inline void stream_byte(Arena *arena, TextBuffer *stream, unsigned byte)
{
    VEC_PUSH(arena, stream, (char)byte);
}

static inline void stream_sleb128(Arena *arena, TextBuffer *stream, int64_t value)
{
    for (; value < -0x40 || value >= 0x40; value >>= 7)
        stream_byte(arena, stream, ((unsigned)value & 0x7f) | 0x80);
    stream_byte(arena, stream, (unsigned)value & 0x7f);
}

// With its NUL.
static inline void stream_text(Arena *arena, TextBuffer *stream, const char *text)
{
    text_append(arena, stream, text, strlen(text) + 1);
}

static inline Bytes stream_finish(Arena *arena, TextBuffer *stream)
{
    while (stream->count % 8)
        stream_byte(arena, stream, 0);
    return (Bytes){(const uint8_t *)stream->items, stream->count};
}
