#include "elf/report/map_text.h"

#define SIZE_COLUMN 11

void map_defer(LinkMap *map, MapPiece piece)
{
    Arena *arena = map->link->arena;
    VEC_PUSH(arena, &map->pieces, piece);
    VEC_PUSH(arena, &map->texts, map->out.text);
    VEC_PUSH(arena, &map->texts, (TextBuffer){0});
    map->out.text = (TextBuffer){0};
}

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
    put_hex(out, address, 2 * elf_word_size(out->map->link->form), 0);
}

void put_extent(Printer *out, uint64_t address, uint64_t size)
{
    put_address(out, address);
    put(out, " ");
    put_hex(out, size, (unsigned)(67 - __builtin_clzll(size | 1)) / 4, SIZE_COLUMN - 1);
}

void put_section_line(Printer *out, const InputSection *section, uint64_t address, uint64_t size)
{
    const char *name = section_name(out->map->link, section);
    put(out, " ");
    put_column(out, name, NAME_COLUMN - 1, 2);
    if (strlen(name) + 2 >= NAME_COLUMN)
        put(out, " ");
    put_extent(out, address, size);
    put(out, " ");
    put(out, out->map->file_names[section->file]);
    put(out, "\n");
}

const char *map_symbol_name(const Link *link, Arena *arena, SymbolId id)
{
    const Symbol *symbol = link_symbol(link, id);
    bool is_plain = !symbol->name[symbol->length] && (symbol->name[0] != '_' || !link->options->demangle);
    return is_plain ? symbol->name : symbol_display_name(link, arena, id);
}
