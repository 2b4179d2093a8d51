#include "lto/gcc_symbols.h"

// After the two names: a byte each for the kind and the visibility, 8 for the size and 4 for gcc's own use.
#define FIXED_PART_SIZE 14

static const char *take_text(Bytes *table)
{
    const uint8_t *text = table->data, *end = table->size ? memchr(text, 0, table->size) : NULL;
    if (!end)
        return NULL;
    *table = (Bytes){end + 1, table->size - (size_t)(end + 1 - text)};
    return (const char *)text;
}

bool gcc_read_symbols(Arena *arena, Bytes table, IrSymbolList *symbols)
{
    while (table.size) {
        const char *name = take_text(&table), *comdat_key = take_text(&table);
        if (!name || !comdat_key || table.size < FIXED_PART_SIZE)
            return false;
        VEC_PUSH(arena, symbols,
                 (IrSymbol){.name = name,
                            .kind_and_type = table.data[0],
                            .visibility = table.data[1],
                            .size = load_uint(table.data + 2, 8, HOST_IS_BIG_ENDIAN),
                            .comdat_key = comdat_key[0] ? comdat_key : NULL});
        table = (Bytes){table.data + FIXED_PART_SIZE, table.size - FIXED_PART_SIZE};
    }
    return true;
}
