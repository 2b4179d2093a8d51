#include "diagnose/map_text.h"

#include "base/file.h"
#include "base/pool.h"
#include "diagnose/answers.h"

#define SIZE_COLUMN 11
#define MEMBER_COLUMN 30

static char *put_blank(Printer *out, size_t count)
{
    VEC_RESERVE(out->arena, &out->text, count + 1);
    out->text.count += (uint32_t)count;
    return memset(out->text.items + out->text.count - count, ' ', count);
}

void put_spaces(Printer *out, size_t count)
{
    put_blank(out, count);
}

void put_column(Printer *out, const char *text, size_t width, size_t margin)
{
    size_t length = strlen(text);
    put_bytes(out, text, length);
    if (length + margin <= width) {
        put_spaces(out, width - length);
        return;
    }
    put(out, "\n");
    put_spaces(out, width);
}

// Right-aligned in at least `width` characters.
static void put_hex(Printer *out, uint64_t value, unsigned digits, size_t width)
{
    width = max_u64(width, digits + 2);
    char *end = put_blank(out, width) + width;
    for (; digits--; value >>= 4)
        *--end = "0123456789abcdef"[value & 15];
    end[-1] = 'x';
    end[-2] = '0';
}

void put_address(Printer *out, uint64_t address)
{
    put_hex(out, address, 2 * out->word_size, 0);
}

void put_extent(Printer *out, uint64_t address, uint64_t size)
{
    put_address(out, address);
    put(out, " ");
    put_hex(out, size, (unsigned)(67 - __builtin_clzll(size | 1)) / 4, SIZE_COLUMN - 1);
}

void put_input_section(Printer *out, const char *name, uint64_t address, uint64_t size, uint32_t file)
{
    put(out, " ");
    put_column(out, name, NAME_COLUMN - 1, 2);
    if (strlen(name) + 2 >= NAME_COLUMN)
        put(out, " ");
    put_extent(out, address, size);
    put(out, " ");
    put(out, out->file_names[file]);
    put(out, "\n");
}

void put_label(Printer *out, uint64_t address, const char *name)
{
    put_spaces(out, NAME_COLUMN);
    put_address(out, address);
    put_spaces(out, NAME_COLUMN);
    put(out, name);
    put(out, "\n");
}

// These lines are the first of a map.
void put_archive_member(Printer *out, uint32_t file, const char *referrer, const char *symbol,
                        bool is_whole_archive)
{
    if (!out->text.count)
        put(out, "Archive member included to satisfy reference by file (symbol)\n\n");
    put_column(out, out->file_names[file], MEMBER_COLUMN, 2);
    if (referrer)
        put_format(out, "%s ", referrer);
    put_format(out, "(%s)\n", symbol ? symbol : is_whole_archive ? "--whole-archive" : "");
}

void map_defer(Printer *out, MapPiece piece)
{
    VEC_PUSH(out->arena, &out->pieces, piece);
    VEC_PUSH(out->arena, &out->texts, out->text);
    VEC_PUSH(out->arena, &out->texts, (TextBuffer){0});
    out->text = (TextBuffer){0};
}

static void print_piece(void *context, Worker *worker, uint32_t index)
{
    enum { BYTES_PER_ITEM = 192 };
    const Printer *whole = context;
    const MapPiece *piece = &whole->pieces.items[index];
    Printer out = {whole->context, whole->file_names, whole->word_size, &worker->arena};
    VEC_RESERVE(out.arena, &out.text, (size_t)piece->count * BYTES_PER_ITEM);
    piece->print(&out, piece);
    whole->texts.items[2 * (size_t)index + 1] = out.text;
}

static const char *map_path(Arena *arena, const char *pattern, const char *output)
{
    const char *percent = strchr(pattern, '%');
    if (percent)
        return arena_format(arena, "%.*s%s%s", (int)(percent - pattern), pattern, output,
                            percent[1] ? percent + 1 : ".map");
    if (!same_text(pattern, "-") && is_directory(pattern))
        return arena_format(arena, "%s/%s.map", pattern, path_base_name(output));
    return pattern;
}

bool map_finish(Worker *worker, const Options *options, Printer *out)
{
    VEC_PUSH(out->arena, &out->texts, out->text);
    parallel_for(worker, "print map", out->pieces.count, print_piece, out);
    const char *path = map_path(out->arena, options->map_file ? options->map_file : "-", options->output);
    return write_answer(worker, path, out->texts.items, out->texts.count);
}
