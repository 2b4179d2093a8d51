// Builds a small table of fields in the output's byte order.
#pragma once

#include "elf/link.h"

typedef struct {
    const Link *link;
    TextBuffer bytes;
} RecordBuffer;

static inline void record_put(RecordBuffer *buffer, uint64_t value, unsigned size)
{
    uint8_t field[8];
    store_uint(field, value, size, buffer->link->form.big_endian);
    text_append(buffer->link->arena, &buffer->bytes, field, size);
}

static inline void record_pad(RecordBuffer *buffer, unsigned alignment)
{
    while (buffer->bytes.count % alignment)
        record_put(buffer, 0, 1);
}
