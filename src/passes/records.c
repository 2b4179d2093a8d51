#include "passes/records.h"

#include "base/sort.h"

const char *name_of_number(Arena *arena, const char *prefix, const char *names, uint32_t number)
{
    for (; number && *names; number--) {
        names += strcspn(names, " ");
        names += *names == ' ';
    }
    return *names && *names != '-' ? arena_format(arena, "%s%.*s", prefix, (int)strcspn(names, " "), names)
                                   : NULL;
}

static int compare_places(const void *left, const void *right, const void *context)
{
    (void)context;
    const veld_symbol *a = *(const veld_symbol *const *)left, *b = *(const veld_symbol *const *)right;
    return a->section != b->section ? compare_u64(a->section->native_index, b->section->native_index)
                                    : compare_u64(a->value, b->value);
}

void infer_symbol_sizes(Arena *arena, PlacedSymbols *placed)
{
    sort_stable(arena, (void *)placed->items, placed->count, sizeof(veld_symbol *), compare_places, NULL);
    uint64_t end = 0;
    for (uint32_t i = placed->count; i--;) {
        veld_symbol *symbol = placed->items[i];
        const veld_symbol *next = i + 1 < placed->count ? placed->items[i + 1] : NULL;
        uint64_t section_end = symbol->section->address + symbol->section->size;
        if (!next || next->section != symbol->section)
            end = section_end;
        else if (next->value != symbol->value)
            end = min_u64(next->value, section_end);
        if (symbol->kind != VELD_SYMBOL_SECTION && end > symbol->value)
            symbol->size = end - symbol->value;
    }
}
