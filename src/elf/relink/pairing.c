// Telling which item of a new list is which of an old one, for objects and for the members of an archive.
#include "elf/relink/relink.h"

Pairing pairing_new(Arena *arena, uint32_t old_count, uint32_t new_count)
{
    return (Pairing){old_count,
                     new_count,
                     NEW_ARRAY(arena, uint32_t, new_count),
                     NEW_ARRAY(arena, bool, old_count),
                     NEW_ARRAY(arena, Bytes, old_count),
                     NEW_ARRAY(arena, Bytes, new_count)};
}

typedef struct Candidate {
    struct Candidate *next; // with the same key, further on
    uint32_t index;
} Candidate;

bool pair_by_keys(Arena *arena, Pairing *pairing)
{
    NameMap by_key = {0};
    Candidate *candidates = NEW_ARRAY(arena, Candidate, pairing->old_count);
    for (uint32_t i = pairing->old_count; i--;) {
        Bytes key = pairing->old_keys[i];
        if (pairing->is_taken[i] || !key.size)
            continue;
        void **first = name_map_at(arena, &by_key, key.data, key.size);
        candidates[i] = (Candidate){*first, i};
        *first = &candidates[i];
    }
    // Each item must lie below the partner of the next one that has any.
    uint32_t *ceilings = NEW_ARRAY(arena, uint32_t, pairing->new_count);
    for (uint32_t i = pairing->new_count, ceiling = pairing->old_count; i--;)
        ceilings[i] = ceiling = pairing->partners[i] ? pairing->partners[i] - 1 : ceiling;

    bool is_in_order = true;
    for (uint32_t i = 0, floor = 0; i < pairing->new_count; i++) {
        Bytes key = pairing->new_keys[i];
        if (!pairing->partners[i] && key.size && name_map_get(&by_key, key.data, key.size)) {
            void **first = name_map_at(arena, &by_key, key.data, key.size);
            Candidate *candidate = *first;
            while (candidate && candidate->index < floor)
                candidate = candidate->next;
            bool fits = candidate && candidate->index < ceilings[i];
            *first = fits ? candidate->next : candidate;
            is_in_order &= fits;
            if (fits) {
                pairing->partners[i] = candidate->index + 1;
                pairing->is_taken[candidate->index] = true;
            }
        }
        floor = pairing->partners[i] ? pairing->partners[i] : floor;
    }
    memset(pairing->old_keys, 0, pairing->old_count * sizeof(Bytes));
    memset(pairing->new_keys, 0, pairing->new_count * sizeof(Bytes));
    return is_in_order;
}
