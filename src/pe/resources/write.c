// From sorted leaves to the .rsrc section.
#include "pe/resources/tree.h"

#include "base/diag.h"

// A leaf needs an entry at this level and at each below it, and a table of its own at each below.
static unsigned first_new_level(const ResourceTree *tree, const Leaf *leaf)
{
    return leaf == tree->leaves.items ? LEVEL_TYPE : resources_parting_level(leaf - 1, leaf);
}

bool resources_measure(Worker *worker, ResourceTree *tree)
{
    uint64_t sizes[LEVEL_COUNT] = {TABLE_SIZE}, entries[LEVEL_COUNT] = {0}, names = 0, data = 0;
    VEC_EACH (leaf, &tree->leaves) {
        for (unsigned first = first_new_level(tree, leaf), level = first; level < LEVEL_COUNT; level++) {
            sizes[level] += ENTRY_SIZE + (level > first ? TABLE_SIZE : 0U);
            entries[level] = level > first ? 1 : entries[level] + 1;
            names += leaf->keys[level].name.data ? 2 + leaf->keys[level].name.size : 0;
            if (entries[level] > UINT16_MAX)
                return diag_error(worker, 0, "more than %u resources have one type", UINT16_MAX);
        }
        data += align_up(leaf->data.size, DATA_ALIGNMENT);
    }
    for (unsigned level = 0; level < LEVEL_COUNT; level++) {
        tree->tables_at[level] = tree->leaves_at;
        tree->leaves_at += sizes[level];
    }
    tree->names_at = tree->leaves_at + (uint64_t)tree->leaves.count * LEAF_SIZE;
    tree->data_at = align_up(tree->names_at + names, DATA_ALIGNMENT);
    tree->size = tree->data_at + data;
    return tree->size < HIGH_BIT || diag_error(worker, 0, "the resources take more than 2 GiB");
}

uint32_t resources_size(const ResourceTree *tree)
{
    return (uint32_t)tree->size;
}

// Counts the key in its table's header, and returns the word for it.
static uint64_t write_key(uint8_t *out, uint64_t table, const Key *key, uint64_t *names_at)
{
    uint8_t *count = out + table + TABLE_SIZE - (key->name.data ? 4 : 2);
    store_uint(count, load_le16(count) + 1, 2, false);
    if (!key->name.data)
        return key->number;
    uint64_t at = *names_at;
    store_uint(out + at, key->name.size / 2, 2, false);
    memcpy(out + at + 2, key->name.data, key->name.size);
    *names_at += 2 + key->name.size;
    return HIGH_BIT | at;
}

void resources_write(const ResourceTree *tree, uint32_t rva, uint8_t *out)
{
    ResourceTree next = *tree;
    uint64_t open_tables[LEVEL_COUNT] = {0};
    next.tables_at[LEVEL_TYPE] += TABLE_SIZE;
    VEC_EACH (leaf, &tree->leaves) {
        for (unsigned first = first_new_level(tree, leaf), level = first; level < LEVEL_COUNT; level++) {
            if (level > first) {
                open_tables[level] = next.tables_at[level];
                next.tables_at[level] += TABLE_SIZE;
            }
            uint8_t *entry = out + next.tables_at[level];
            next.tables_at[level] += ENTRY_SIZE;
            store_le32(entry, write_key(out, open_tables[level], &leaf->keys[level], &next.names_at));
            store_le32(entry + 4,
                       level == LEVEL_LANGUAGE ? next.leaves_at : HIGH_BIT | next.tables_at[level + 1]);
        }
        store_le32(out + next.leaves_at, rva + next.data_at);
        store_le32(out + next.leaves_at + 4, leaf->data.size);
        store_le32(out + next.leaves_at + 8, leaf->code_page);
        memcpy(out + next.data_at, leaf->data.data, leaf->data.size);
        next.leaves_at += LEAF_SIZE;
        next.data_at += align_up(leaf->data.size, DATA_ALIGNMENT);
    }
}
