#include "macho/report/extents.h"

#include "base/sort.h"

SizedSymbols macho_sized_symbols(Arena *arena, const MachoFile *file)
{
    uint64_t *keys = NEW_ARRAY(arena, uint64_t, 2 * (size_t)file->symbol_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < file->symbol_count; i++) {
        const MachoSymbol *symbol = file->symbols[i];
        const Nlist *entry = &file->nlists[i];
        bool is_reference = (entry->type & N_TYPE) == N_UNDF && !entry->value;
        if (symbol && !is_reference && symbol->file == file && symbol->atom &&
            !(symbol_flags(symbol) & SYM_UNLISTED))
            keys[count++] = ((entry->type & N_TYPE) == N_UNDF ? UINT32_MAX : entry->value) << 32 | i;
    }
    sort_by_high_half(keys, keys + count, count);
    SizedSymbols sized = {NEW_ARRAY(arena, SizedSymbol, count), count, count};
    for (uint32_t i = count; i--;) {
        const MachoSymbol *symbol = file->symbols[(uint32_t)keys[i]];
        const SizedSymbol *next = &sized.items[i + 1];
        uint64_t end = symbol->atom->size;
        if (i + 1 < count && next->symbol->atom == symbol->atom)
            end = next->symbol->value + (next->symbol->value == symbol->value ? next->size : 0);
        sized.items[i] = (SizedSymbol){symbol, (uint32_t)keys[i],
                                       (uint32_t)(end > symbol->value ? end - symbol->value : 0)};
    }
    return sized;
}
