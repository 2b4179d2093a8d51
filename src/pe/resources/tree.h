// Every input is flattened to a list of leaves. Sorted, that list is the new tree in the order of its levels.
#pragma once

#include "pe/resources/resources.h"

enum { LEVEL_TYPE, LEVEL_NAME, LEVEL_LANGUAGE, LEVEL_COUNT };
enum { TABLE_SIZE = 16, ENTRY_SIZE = 8, LEAF_SIZE = 16, DATA_ALIGNMENT = 8 };

// In an entry's first word it marks a name, and in the second a further table.
#define HIGH_BIT 0x80000000U

typedef struct {
    Bytes name; // UTF-16; its `data` is null for a number
    uint32_t number;
} Key;

typedef struct {
    Key keys[LEVEL_COUNT];
    Bytes data;
    uint32_t code_page;
    const ResourceInput *input;
} Leaf;

struct ResourceTree {
    VEC(Leaf) leaves;
    // Where each level's tables start; then the leaves, the names, the data and the end.
    uint64_t tables_at[LEVEL_COUNT], leaves_at, names_at, data_at, size;
};

static inline uint32_t load_le16(const uint8_t *from)
{
    return (uint32_t)load_uint(from, 2, false);
}

// These report failure.

// Adds the input's leaves.
bool resources_read(Worker *worker, ResourceTree *tree, const ResourceInput *input);
// Finds where each part of a sorted tree goes.
bool resources_measure(Worker *worker, ResourceTree *tree);

// The first level at which they differ, or LEVEL_COUNT.
unsigned resources_parting_level(const Leaf *a, const Leaf *b);
