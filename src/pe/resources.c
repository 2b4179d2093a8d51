// Every input is flattened to a list of leaves. Sorted, that list is the new tree in the order of its levels.
#include "pe/resources.h"

#include "base/diag.h"
#include "base/reader.h"
#include "base/sort.h"

enum { LEVEL_TYPE, LEVEL_NAME, LEVEL_LANGUAGE, LEVEL_COUNT };
enum { TABLE_SIZE = 16, ENTRY_SIZE = 8, LEAF_SIZE = 16, DATA_ALIGNMENT = 8 };
enum { TYPE_STRINGS = 6, TYPE_MANIFEST = 24, STRINGS_IN_BLOCK = 16 };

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

typedef struct {
    Worker *worker;
    ResourceTree *tree;
    const ResourceInput *input;
    const ResourceLink *links; // by offset
    size_t entries_left;       // tables that are shared could otherwise make the work cubic
} Source;

static uint32_t load_le16(const uint8_t *from)
{
    return (uint32_t)load_uint(from, 2, false);
}

static bool is_damaged(const Source *source, const char *cause)
{
    return diag_error(source->worker, source->input->order, "%s: its resources are damaged: %s",
                      source->input->file, cause);
}

// --- Reading ---

static const ResourceLink *find_link(const Source *source, uint32_t offset)
{
    uint32_t low = 0, high = source->input->link_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (source->links[middle].offset == offset)
            return &source->links[middle];
        if (source->links[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static bool read_leaf(Source *source, uint32_t offset, Leaf leaf)
{
    Bytes bytes = source->input->tree;
    const ResourceLink *link = find_link(source, offset);
    if (!range_fits(offset, LEAF_SIZE, bytes.size) || !link)
        return is_damaged(source, "a leaf lies outside the section, or has no relocation");
    uint32_t start = load_le32(bytes.data + offset), size = load_le32(bytes.data + offset + 4);
    if (!range_fits(start, size, link->target.size))
        return is_damaged(source, "a resource's data lies outside its section");
    leaf.data = (Bytes){size ? link->target.data + start : bytes.data, size};
    leaf.code_page = load_le32(bytes.data + offset + 8);
    VEC_PUSH(&source->worker->arena, &source->tree->leaves, leaf);
    return true;
}

static bool read_key(Bytes bytes, uint32_t word, Key *key)
{
    *key = (Key){.number = word};
    if (!(word & HIGH_BIT))
        return true;
    Reader reader = reader_over(bytes, false);
    reader_skip(&reader, word & ~HIGH_BIT);
    size_t size = 2 * read_uint(&reader, 2);
    *key = (Key){.name = {reader_skip(&reader, size), size}};
    return !reader.overrun;
}

// `leaf` has the keys of the levels above.
static bool read_table(Source *source, uint32_t offset, unsigned level, Leaf leaf)
{
    Reader reader = reader_over(source->input->tree, false);
    reader_skip(&reader, (uint64_t)offset + TABLE_SIZE - 4);
    uint64_t count = read_uint(&reader, 2);
    count += read_uint(&reader, 2);
    if (reader.overrun || count > reader.left / ENTRY_SIZE || count > source->entries_left)
        return is_damaged(source, "a table lies outside the section, or overlaps another");
    source->entries_left -= count;
    while (count--) {
        if (!read_key(source->input->tree, (uint32_t)read_uint(&reader, 4), &leaf.keys[level]))
            return is_damaged(source, "a name lies outside the section");
        uint32_t next = (uint32_t)read_uint(&reader, 4);
        if ((level == LEVEL_LANGUAGE) != !(next & HIGH_BIT))
            return is_damaged(source, "the tree is not one of types, names and languages");
        if (level == LEVEL_LANGUAGE ? !read_leaf(source, next, leaf)
                                    : !read_table(source, next & ~HIGH_BIT, level + 1, leaf))
            return false;
    }
    return true;
}

bool is_res_file(Bytes bytes)
{
    // It starts with an empty resource.
    static const uint8_t start[] = {0, 0, 0, 0, 32, 0, 0, 0, 0xff, 0xff, 0, 0, 0xff, 0xff, 0, 0};
    return bytes.size >= 32 && memcmp(bytes.data, start, sizeof start) == 0;
}

static Key read_res_key(Reader *header)
{
    const uint8_t *start = header->next;
    uint64_t unit = read_uint(header, 2);
    if (unit == 0xffff)
        return (Key){.number = (uint32_t)read_uint(header, 2)};
    size_t size = 0;
    for (; unit; unit = read_uint(header, 2))
        size += 2;
    header->overrun |= size / 2 > UINT16_MAX;
    return (Key){.name = {start, size}};
}

static bool read_res_file(Source *source)
{
    Reader file = reader_over(source->input->tree, false);
    for (bool is_first = true; file.left; is_first = false) {
        Leaf leaf = {.input = source->input};
        leaf.data.size = read_uint(&file, 4);
        size_t rest_of_header = read_uint(&file, 4) - 8;
        const uint8_t *start = reader_skip(&file, rest_of_header);
        leaf.data.data = reader_skip(&file, leaf.data.size);
        if (file.overrun)
            return is_damaged(source, "a resource runs past the end of the file");
        reader_skip(&file, min_u64(-leaf.data.size % 4, file.left));

        Reader header = reader_over((Bytes){start, rest_of_header}, false);
        leaf.keys[LEVEL_TYPE] = read_res_key(&header);
        leaf.keys[LEVEL_NAME] = read_res_key(&header);
        reader_skip(&header, (rest_of_header - header.left) % 4 + 6); // padding, a version and flags
        leaf.keys[LEVEL_LANGUAGE].number = (uint32_t)read_uint(&header, 2);
        if (header.overrun)
            return is_damaged(source, "a resource's header is cut short");
        if (!is_first)
            VEC_PUSH(&source->worker->arena, &source->tree->leaves, leaf);
    }
    return true;
}

static int compare_links(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const ResourceLink *)a)->offset, ((const ResourceLink *)b)->offset);
}

static bool read_input(Worker *worker, ResourceTree *tree, const ResourceInput *input)
{
    ResourceLink *links = NEW_ARRAY(&worker->arena, ResourceLink, input->link_count);
    for (uint32_t i = 0; i < input->link_count; i++)
        links[i] = input->links[i];
    sort_stable(&worker->arena, links, input->link_count, sizeof *links, compare_links, NULL);
    Source source = {worker, tree, input, links, input->tree.size / ENTRY_SIZE};
    if (is_res_file(input->tree))
        return read_res_file(&source);
    return !input->tree.size || read_table(&source, 0, LEVEL_TYPE, (Leaf){.input = input});
}

// --- Merging ---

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

// The first level at which they differ, or LEVEL_COUNT.
static unsigned parting_level(const Leaf *a, const Leaf *b)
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
    unsigned level = parting_level(left, right);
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

static bool same_bytes(Bytes a, Bytes b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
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
        unsigned level = kept ? parting_level(&leaves[kept - 1], leaf) : LEVEL_TYPE;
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

// A leaf needs an entry at this level and at each below it, and a table of its own at each below.
static unsigned first_new_level(const ResourceTree *tree, const Leaf *leaf)
{
    return leaf == tree->leaves.items ? LEVEL_TYPE : parting_level(leaf - 1, leaf);
}

static bool measure(Worker *worker, ResourceTree *tree)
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

ResourceTree *resources_merge(Worker *worker, const ResourceInput *inputs, uint32_t count)
{
    ResourceTree *tree = NEW(&worker->arena, ResourceTree);
    bool is_sound = true;
    for (uint32_t i = 0; i < count; i++)
        is_sound &= read_input(worker, tree, &inputs[i]);
    sort_stable(&worker->arena, tree->leaves.items, tree->leaves.count, sizeof(Leaf), compare_leaves, NULL);
    return is_sound && join_repeats(worker, tree) && measure(worker, tree) ? tree : NULL;
}

// --- Writing ---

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
