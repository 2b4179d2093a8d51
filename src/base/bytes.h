// Byte ranges, alignment and unaligned loads and stores in either byte order.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define COLD __attribute__((cold, noinline))
#define PRINTF_LIKE(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)
#define GIB ((uint64_t)1 << 30)

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

// For comparison callbacks: negative, zero or positive.
static inline int compare_u64(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static inline bool is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

static inline uint64_t next_power_of_two(uint64_t value)
{
    return value <= 1 ? 1 : (uint64_t)1 << (64 - __builtin_clzll(value - 1));
}

// `alignment` is a power of two.
static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline uint64_t align_down(uint64_t value, uint64_t alignment)
{
    return value & ~(alignment - 1);
}

// Whether [offset, offset + size) lies within [0, limit), with no overflow.
static inline bool range_fits(uint64_t offset, uint64_t size, uint64_t limit)
{
    return offset <= limit && size <= limit - offset;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *text, const char *suffix)
{
    return strlen(text) >= strlen(suffix) && strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

static inline bool same_bytes(Bytes a, Bytes b)
{
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool bytes_start_with(Bytes bytes, const char *prefix)
{
    return bytes.size >= strlen(prefix) && memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}

static inline bool same_text(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool is_c_identifier(const char *text)
{
    static const char letters[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return text[0] > '9' && !text[strspn(text, letters)];
}

// Loads an unsigned integer of 1, 2, 4 or 8 bytes. Constant arguments fold to one instruction.
ALWAYS_INLINE uint64_t load_uint(const void *from, unsigned size, bool big_endian)
{
    bool swap = big_endian != HOST_IS_BIG_ENDIAN;
    if (size == 8) {
        uint64_t value;
        memcpy(&value, from, sizeof value);
        return swap ? __builtin_bswap64(value) : value;
    }
    if (size == 4) {
        uint32_t value;
        memcpy(&value, from, sizeof value);
        return swap ? __builtin_bswap32(value) : value;
    }
    if (size == 2) {
        uint16_t value;
        memcpy(&value, from, sizeof value);
        return swap ? __builtin_bswap16(value) : value;
    }
    return *(const uint8_t *)from;
}

// Stores the low 1, 2, 4 or 8 bytes of `value`.
ALWAYS_INLINE void store_uint(void *to, uint64_t value, unsigned size, bool big_endian)
{
    bool swap = big_endian != HOST_IS_BIG_ENDIAN;
    if (size == 8) {
        uint64_t stored = swap ? __builtin_bswap64(value) : value;
        memcpy(to, &stored, sizeof stored);
    } else if (size == 4) {
        uint32_t stored = swap ? __builtin_bswap32((uint32_t)value) : (uint32_t)value;
        memcpy(to, &stored, sizeof stored);
    } else if (size == 2) {
        uint16_t stored = swap ? __builtin_bswap16((uint16_t)value) : (uint16_t)value;
        memcpy(to, &stored, sizeof stored);
    } else {
        *(uint8_t *)to = (uint8_t)value;
    }
}

static inline uint32_t load_le32(const void *from)
{
    return (uint32_t)load_uint(from, 4, false);
}

static inline void store_le32(void *to, uint64_t value)
{
    store_uint(to, value, 4, false);
}

// Treats the low `bits` bits of `value` as a two's complement number.
static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}
