#include "base/archive_writer.h"

#include "base/diag.h"
#include "base/output_file.h"

#include <inttypes.h>

#define MAGIC "!<arch>\n"
#define HEADER_SIZE 60
#define LONGEST_SHORT_NAME 15
#define LARGEST_MEMBER 9999999999U // the size field has ten digits

// `mode` is null for the table of names, whose other fields are blank.
static void append_header(Arena *arena, TextBuffer *out, const char *name, const char *mode, uint64_t size)
{
    const char *zero = mode ? "0" : "";
    text_format(arena, out, "%-16s%-12s%-6s%-6s%-8s%-10" PRIu64 "`\n", name, zero, zero, zero,
                mode ? mode : "", size);
}

static void append_word(Arena *arena, TextBuffer *out, uint64_t value, unsigned size)
{
    uint8_t word[8];
    store_uint(word, value, size, true);
    text_append(arena, out, word, size);
}

// All that comes before the first member. `offsets` count from the end of it, and the last is the total.
static TextBuffer make_tables(Arena *arena, const NewMember *members, size_t count, const uint64_t *offsets,
                              const TextBuffer *long_names)
{
    TextBuffer out = {0}, names = {0};
    uint64_t symbol_count = 0;
    for (size_t i = 0; i < count; i++) {
        symbol_count += members[i].symbols.count;
        VEC_EACH (symbol, &members[i].symbols)
            text_append(arena, &names, *symbol, strlen(*symbol) + 1);
    }
    uint64_t fixed = strlen(MAGIC) + HEADER_SIZE + (long_names->count ? HEADER_SIZE + long_names->count : 0);
    unsigned word = fixed + 4 * (symbol_count + 1) + names.count + offsets[count] < UINT32_MAX ? 4 : 8;
    uint64_t used = word * (symbol_count + 1) + names.count, index_size = align_up(used, word == 4 ? 2 : 8);

    text_append(arena, &out, MAGIC, strlen(MAGIC));
    append_header(arena, &out, word == 4 ? "/" : "/SYM64/", "0", index_size);
    append_word(arena, &out, symbol_count, word);
    for (size_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < members[i].symbols.count; j++)
            append_word(arena, &out, fixed + index_size + offsets[i], word);
    if (names.count)
        text_append(arena, &out, names.items, names.count);
    text_append(arena, &out, "\0\0\0\0\0\0\0", index_size - used);
    if (long_names->count) {
        append_header(arena, &out, "//", NULL, long_names->count);
        text_append(arena, &out, long_names->items, long_names->count);
    }
    return out;
}

bool archive_write(Worker *worker, const char *path, const NewMember *members, size_t count)
{
    Arena *arena = &worker->arena;
    TextBuffer headers = {0}, long_names = {0};
    uint64_t *offsets = NEW_ARRAY(arena, uint64_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        const char *name = members[i].name;
        if (members[i].bytes.size > LARGEST_MEMBER || !name[0] || strchr(name, '\n'))
            return diag_error(worker, 0, "an archive cannot hold %s: it is too large, or its name is unfit",
                              name);
        bool is_long = strlen(name) > LONGEST_SHORT_NAME;
        append_header(arena, &headers,
                      is_long ? arena_format(arena, "/%u", long_names.count)
                              : arena_format(arena, "%s/", name),
                      "644", members[i].bytes.size);
        if (is_long)
            text_format(arena, &long_names, "%s/\n", name);
        offsets[i + 1] = offsets[i] + HEADER_SIZE + align_up(members[i].bytes.size, 2);
    }
    text_append(arena, &long_names, "\n", long_names.count % 2);
    TextBuffer tables = make_tables(arena, members, count, offsets, &long_names);

    OutputFile file;
    if (!output_open(worker, &file, path, tables.count + offsets[count], false))
        return false;
    output_write(&file, 0, tables.items, tables.count);
    for (size_t i = 0; i < count; i++) {
        uint64_t start = tables.count + offsets[i];
        Bytes bytes = members[i].bytes;
        output_write(&file, start, headers.items + i * HEADER_SIZE, HEADER_SIZE);
        output_write(&file, start + HEADER_SIZE, bytes.data, bytes.size);
        output_write(&file, start + HEADER_SIZE + bytes.size, "\n", bytes.size % 2);
    }
    return output_commit(worker, &file);
}
