#include "elf/write/flat_text.h"

#define BYTES_PER_RECORD 16
#define LONGEST_NAME 40
#define LONGEST_RECORD (8 + LONGEST_NAME)

// The bytes of one line, which its checksum covers.
typedef struct {
    uint8_t bytes[LONGEST_RECORD];
    unsigned size;
} Record;

static void add_number(Record *record, uint64_t value, unsigned size)
{
    while (size--)
        record->bytes[record->size++] = (uint8_t)(value >> 8 * size);
}

// Adds the data, and a checksum that brings the sum of all the bytes to `total`.
static void write_line(Arena *arena, TextBuffer *text, const char *prefix, Record record, Bytes data,
                       uint8_t total)
{
    static const char digits[] = "0123456789ABCDEF";
    for (size_t i = 0; i < data.size; i++)
        add_number(&record, data.data[i], 1);
    for (unsigned i = 0; i < record.size; i++)
        total = (uint8_t)(total - record.bytes[i]);
    add_number(&record, total, 1);
    char line[2 * LONGEST_RECORD], *end = line;
    for (unsigned i = 0; i < record.size; i++) {
        *end++ = digits[record.bytes[i] >> 4];
        *end++ = digits[record.bytes[i] & 15];
    }
    text_append(arena, text, prefix, strlen(prefix));
    text_append(arena, text, line, (size_t)(end - line));
    text_append(arena, text, "\r\n", 2);
}

// ---- Intel hex ----

enum { HEX_DATA, HEX_END, HEX_SEGMENT_BASE, HEX_SEGMENT_ENTRY, HEX_LINEAR_BASE, HEX_LINEAR_ENTRY };

#define HEX_WINDOW 0x10000U
#define SEGMENTED_LIMIT 0x100000U

static void hex_line(Arena *arena, TextBuffer *text, unsigned type, uint32_t address, Bytes data)
{
    Record record = {0};
    add_number(&record, data.size, 1);
    add_number(&record, address, 2);
    add_number(&record, type, 1);
    write_line(arena, text, ":", record, data, 0);
}

static void hex_number_line(Arena *arena, TextBuffer *text, unsigned type, uint32_t value, unsigned size)
{
    Record number = {0};
    add_number(&number, value, size);
    hex_line(arena, text, type, 0, (Bytes){number.bytes, size});
}

// The first megabyte is reached through 8086 segments. Some readers add the two kinds of base, so the
// segment is cleared on leaving it.
static void move_hex_window(Arena *arena, TextBuffer *text, uint32_t from, uint32_t to)
{
    if (to >= SEGMENTED_LIMIT && from && from < SEGMENTED_LIMIT)
        hex_number_line(arena, text, HEX_SEGMENT_BASE, 0, 2);
    if (to >= SEGMENTED_LIMIT)
        hex_number_line(arena, text, HEX_LINEAR_BASE, to >> 16, 2);
    else
        hex_number_line(arena, text, HEX_SEGMENT_BASE, to >> 4, 2);
}

void encode_intel_hex(Arena *arena, const LoadedImage *image, TextBuffer *text)
{
    uint32_t window = 0, entry = image->entry;
    VEC_EACH (chunk, &image->chunks) {
        for (size_t done = 0, size; done < chunk->bytes.size; done += size) {
            uint32_t address = chunk->address + (uint32_t)done, offset = address % HEX_WINDOW;
            if (address - offset != window)
                move_hex_window(arena, text, window, address - offset);
            window = address - offset;
            size = min_u64(min_u64(BYTES_PER_RECORD, chunk->bytes.size - done), HEX_WINDOW - offset);
            hex_line(arena, text, HEX_DATA, offset, (Bytes){chunk->bytes.data + done, size});
        }
    }
    if (entry >= SEGMENTED_LIMIT)
        hex_number_line(arena, text, HEX_LINEAR_ENTRY, entry, 4);
    else if (entry)
        hex_number_line(arena, text, HEX_SEGMENT_ENTRY, (entry / HEX_WINDOW) << 28 | entry % HEX_WINDOW, 4);
    hex_line(arena, text, HEX_END, 0, (Bytes){0});
}

// ---- S-records ----

static void s_line(Arena *arena, TextBuffer *text, unsigned type, uint32_t address, unsigned width,
                   Bytes data)
{
    Record record = {0};
    add_number(&record, width + data.size + 1, 1);
    add_number(&record, address, width);
    write_line(arena, text, (char[]){'S', (char)('0' + type), 0}, record, data, 0xff);
}

// Addresses of 2, 3 and 4 bytes go with data records S1, S2 and S3, and with end records S9, S8 and S7.
void encode_s_records(Arena *arena, const LoadedImage *image, TextBuffer *text)
{
    uint64_t highest = image->entry;
    VEC_EACH (chunk, &image->chunks)
        highest = max_u64(highest, chunk->address + chunk->bytes.size - 1);
    unsigned width = highest >> 24 ? 4 : highest >> 16 ? 3 : 2;
    s_line(arena, text, 0, 0, 2, (Bytes){(const uint8_t *)image->name, strnlen(image->name, LONGEST_NAME)});
    VEC_EACH (chunk, &image->chunks)
        for (size_t done = 0; done < chunk->bytes.size; done += BYTES_PER_RECORD)
            s_line(arena, text, width - 1, chunk->address + (uint32_t)done, width,
                   (Bytes){chunk->bytes.data + done, min_u64(BYTES_PER_RECORD, chunk->bytes.size - done)});
    s_line(arena, text, 11 - width, image->entry, width, (Bytes){0});
}
