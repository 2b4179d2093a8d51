// Sorting the leaves of all inputs, and joining those that have the same keys.
#include "pe/resources/tree.h"

#include "base/diag.h"
#include "base/reader.h"
#include "base/sort.h"

enum { TYPE_STRINGS = 6, TYPE_MANIFEST = 24, STRINGS_IN_BLOCK = 16 };

// The loader searches a table by halves: names come first, and then numbers.
static int compare_keys(const Key *a, const Key *b)
{
    if (!a->name.data || !b->name.data)
        return a->name.data ? -1 : b->name.data ? 1 : compare_u64(a->number, b->number);
    for (size_t i = 0; i < a->name.size && i < b->name.size; i += 2)
        if (load_le16(a->name.data + i) != load_le16(b->name.data + i))
            return compare_u64(load_le16(a->name.data + i), load_le16(b->name.data + i));
    return compare_u64(a->name.size, b->name.size);
}

unsigned resources_parting_level(const Leaf *a, const Leaf *b)
{
    unsigned level = 0;
    while (level < LEVEL_COUNT && !compare_keys(&a->keys[level], &b->keys[level]))
        level++;
    return level;
}

static int compare_leaves(const void *a, const void *b, const void *context)
{
    (void)context;
    const Leaf *left = a, *right = b;
    unsigned level = resources_parting_level(left, right);
    return level == LEVEL_COUNT ? 0 : compare_keys(&left->keys[level], &right->keys[level]);
}

static bool has_number(const Leaf *leaf, unsigned level, uint32_t number)
{
    return !leaf->keys[level].name.data && leaf->keys[level].number == number;
}

// MinGW adds this to every program, for want of one of the program's own.
static bool is_default_manifest(const Leaf *leaf)
{
    return has_number(leaf, LEVEL_TYPE, TYPE_MANIFEST) && has_number(leaf, LEVEL_NAME, 1) &&
           has_number(leaf, LEVEL_LANGUAGE, 0);
}

// With its length.
static Bytes read_counted_string(Reader *reader)
{
    const uint8_t *start = reader->next;
    size_t size = 2 * read_uint(reader, 2);
    reader_skip(reader, size);
    return (Bytes){start, 2 + size};
}

// Strings are kept in blocks of sixteen, so two inputs may each fill part of one. False if they clash.
static bool join_string_blocks(Arena *arena, Leaf *kept, const Leaf *other)
{
    Reader first = reader_over(kept->data, false), second = reader_over(other->data, false);
    TextBuffer joined = {0};
    for (unsigned i = 0; i < STRINGS_IN_BLOCK; i++) {
        Bytes a = read_counted_string(&first), b = read_counted_string(&second);
        if (first.overrun || second.overrun || (a.size > 2 && b.size > 2 && !same_bytes(a, b)))
            return false;
        Bytes filled = a.size > 2 ? a : b;
        text_append(arena, &joined, filled.data, filled.size);
    }
    kept->data = (Bytes){(const uint8_t *)joined.items, joined.count};
    return true;
}

static const char *describe_key(Arena *arena, const Key *key)
{
    if (!key->name.data)
        return arena_format(arena, "%u", key->number);
    TextBuffer text = {0};
    text_append(arena, &text, "", 0);
    for (size_t i = 0; i < key->name.size; i += 2) {
        uint32_t unit = load_le16(key->name.data + i);
        text_format(arena, &text, unit >= ' ' && unit <= '~' ? "%c" : "\\u%04x", unit);
    }
    return text.items;
}

static bool join_leaves(Worker *worker, Leaf *kept, const Leaf *other)
{
    Arena *arena = &worker->arena;
    if (is_default_manifest(other) || same_bytes(kept->data, other->data) ||
        (has_number(kept, LEVEL_TYPE, TYPE_STRINGS) && join_string_blocks(arena, kept, other)))
        return true;
    return diag_error(
        worker, other->input->order,
        "duplicate resource: type %s, name %s, language %s\n>>> defined in %s\n>>> defined in %s",
        describe_key(arena, &kept->keys[LEVEL_TYPE]), describe_key(arena, &kept->keys[LEVEL_NAME]),
        describe_key(arena, &kept->keys[LEVEL_LANGUAGE]), kept->input->file, other->input->file);
}

static bool join_repeats(Worker *worker, ResourceTree *tree)
{
    Leaf *leaves = tree->leaves.items;
    uint32_t kept = 0;
    bool is_sound = true;
    VEC_EACH (leaf, &tree->leaves) {
        unsigned level = kept ? resources_parting_level(&leaves[kept - 1], leaf) : LEVEL_TYPE;
        if (level == LEVEL_COUNT)
            is_sound &= join_leaves(worker, &leaves[kept - 1], leaf);
        else if (level == LEVEL_LANGUAGE && is_default_manifest(&leaves[kept - 1]))
            leaves[kept - 1] = *leaf;
        else
            leaves[kept++] = *leaf;
    }
    tree->leaves.count = kept;
    return is_sound;
}

ResourceTree *resources_merge(Worker *worker, const ResourceInput *inputs, uint32_t count)
{
    ResourceTree *tree = NEW(&worker->arena, ResourceTree);
    bool is_sound = true;
    for (uint32_t i = 0; i < count; i++)
        is_sound &= resources_read(worker, tree, &inputs[i]);
    sort_stable(&worker->arena, tree->leaves.items, tree->leaves.count, sizeof(Leaf), compare_leaves, NULL);
    return is_sound && join_repeats(worker, tree) && resources_measure(worker, tree) ? tree : NULL;
}
