// From a .rsrc section or a .res file to leaves.
#include "pe/resources/tree.h"

#include "base/bisect.h"
#include "base/diag.h"
#include "base/reader.h"
#include "base/sort.h"

typedef struct {
    Worker *worker;
    ResourceTree *tree;
    const ResourceInput *input;
    const ResourceLink *links; // by offset
    size_t entries_left;       // tables that are shared could otherwise make the work cubic
} Source;

static bool is_damaged(const Source *source, const char *cause)
{
    return diag_error(source->worker, source->input->order, "%s: its resources are damaged: %s",
                      source->input->file, cause);
}

static const ResourceLink *find_link(const Source *source, uint32_t offset)
{
    uint32_t count = source->input->link_count, at = 0;
    BISECT(at, count, source->links[at].offset < offset);
    return at < count && source->links[at].offset == offset ? &source->links[at] : NULL;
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

bool resources_read(Worker *worker, ResourceTree *tree, const ResourceInput *input)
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
