#include "base/name_map.h"

#include "base/hash.h"

struct NameMapSlot {
    const void *key;
    size_t size;
    uint64_t hash;
    void *value;
};

// The address of the code varies from run to run, so no input can be built to collide.
static uint64_t hash_key(const void *key, size_t size)
{
    return XXH3_64bits_withSeed(key, size, (uintptr_t)hash_key);
}

static NameMapSlot *find_slot(const NameMap *map, const void *key, size_t size, uint64_t hash)
{
    for (uint64_t probe = hash;; probe++) {
        NameMapSlot *slot = &map->slots[probe & (map->capacity - 1)];
        if (!slot->key || (slot->hash == hash && slot->size == size && memcmp(slot->key, key, size) == 0))
            return slot;
    }
}

void *name_map_get(const NameMap *map, const void *key, size_t size)
{
    return map->count ? find_slot(map, key, size, hash_key(key, size))->value : NULL;
}

static void grow(Arena *arena, NameMap *map)
{
    if (map->capacity > UINT32_MAX / 2)
        arena_out_of_memory(arena);
    NameMap grown = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 16};
    grown.slots = NEW_ARRAY(arena, NameMapSlot, grown.capacity);
    for (uint32_t i = 0; i < map->capacity; i++) {
        const NameMapSlot *slot = &map->slots[i];
        if (slot->key)
            *find_slot(&grown, slot->key, slot->size, slot->hash) = *slot;
    }
    *map = grown;
}

void **name_map_at(Arena *arena, NameMap *map, const void *key, size_t size)
{
    if (map->count >= map->capacity / 2)
        grow(arena, map);
    uint64_t hash = hash_key(key, size);
    NameMapSlot *slot = find_slot(map, key, size, hash);
    if (!slot->key) {
        *slot = (NameMapSlot){key, size, hash, NULL};
        map->count++;
    }
    return &slot->value;
}
