// A small map from byte strings to pointers, for one thread (or for many that only read).
// A zeroed one is empty. Keys are borrowed and must outlive the map.
#pragma once

#include "base/arena.h"

typedef struct NameMapSlot NameMapSlot;

typedef struct {
    NameMapSlot *slots;
    uint32_t count, capacity;
} NameMap;

// Null if the key is absent.
void *name_map_get(const NameMap *map, const void *key, size_t size);
// The place of the key's value, which is null for a new key. Valid until the next key is added.
void **name_map_at(Arena *arena, NameMap *map, const void *key, size_t size);
