// A checked reader whose failure sticks, so that a parser checks once per record and not per field.
#pragma once

#include "base/bytes.h"

typedef struct {
    const uint8_t *next;
    size_t left;
    bool big_endian;
    bool overrun;
} Reader;

static inline Reader reader_over(Bytes bytes, bool big_endian)
{
    return (Reader){bytes.data, bytes.size, big_endian, false};
}

// Returns the start of the bytes that it passes, or null.
static inline const uint8_t *reader_skip(Reader *reader, uint64_t size)
{
    if (size > reader->left) {
        reader->overrun = true;
        reader->left = 0;
        return NULL;
    }
    reader->left -= size;
    reader->next += size;
    return reader->next - size;
}

ALWAYS_INLINE uint64_t read_uint(Reader *reader, unsigned size)
{
    const uint8_t *field = reader_skip(reader, size);
    return field ? load_uint(field, size, reader->big_endian) : 0;
}

// Bits past the 64th are dropped.
static inline uint64_t read_uleb128(Reader *reader)
{
    uint64_t value = 0;
    for (uint64_t shift = 0;; shift += 7) {
        uint64_t byte = read_uint(reader, 1);
        value |= shift < 64 ? (byte & 0x7f) << shift : 0;
        if (!(byte & 0x80))
            return value;
    }
}

static inline int64_t read_sleb128(Reader *reader)
{
    size_t left = reader->left;
    uint64_t value = read_uleb128(reader), bits = 7 * (uint64_t)(left - reader->left);
    return bits && bits < 64 ? sign_extend(value, (unsigned)bits) : (int64_t)value;
}

static inline const char *read_text(Reader *reader)
{
    const uint8_t *text =
        reader_skip(reader, reader->left ? strnlen((const char *)reader->next, reader->left) + 1 : 1);
    return text ? (const char *)text : "";
}
