// A node is the size of its symbol's data, that data, a count of edges, and each edge's label and offset.
//
// Offsets vary in length. Children are written before their parents, so that each is known when it is needed
// and one pass is enough. Only the root must come first, and room is left for it.
#include "macho/linkedit/export_trie.h"

#include "base/reader.h"
#include "macho/linkedit/stream.h"

#define LONGEST_OFFSET 5
// Names share prefixes, so a small trie can spell very many bytes. No real one comes near this ratio.
#define MOST_NAME_BYTES_PER_BYTE 1024

typedef struct {
    const char *name; // of any symbol below it
    uint32_t end;     // of its label, in `name`
    uint32_t offset;
} Edge;

typedef struct {
    const TrieExport *symbol; // or null
    uint32_t depth, first_edge;
} OpenNode;

typedef struct {
    Arena *arena;
    TextBuffer out;
    VEC(OpenNode) path; // from the root to the last symbol
    VEC(Edge) edges;    // the finished ones of the nodes on the path
} Builder;

static uint32_t common_prefix(const TrieExport *a, const TrieExport *b)
{
    uint32_t size = (uint32_t)min_u64(a->size, b->size), same = 0;
    while (same + 8 <= size && memcmp(a->name + same, b->name + same, 8) == 0)
        same += 8;
    while (same < size && a->name[same] == b->name[same])
        same++;
    return same;
}

static void write_symbol(Arena *arena, TextBuffer *out, const TrieExport *symbol)
{
    uint8_t numbers[2 * LONGEST_LEB128];
    size_t size = (size_t)(put_uleb128(put_uleb128(numbers, symbol->flags), symbol->value) - numbers);
    const char *imported_name = symbol->imported_name ? symbol->imported_name : "";
    bool is_reexport = symbol->flags & TRIE_REEXPORT;
    append_uleb128(arena, out, size + (is_reexport ? strlen(imported_name) + 1 : 0));
    text_append(arena, out, numbers, size);
    if (is_reexport)
        stream_text(arena, out, imported_name);
}

// Writes the last node of the path, and takes it and its edges away.
static void write_node(Builder *builder, TextBuffer *out)
{
    Arena *arena = builder->arena;
    OpenNode node = builder->path.items[--builder->path.count];
    if (node.symbol)
        write_symbol(arena, out, node.symbol);
    else
        stream_byte(arena, out, 0);
    stream_byte(arena, out, builder->edges.count - node.first_edge);
    for (uint32_t i = node.first_edge; i < builder->edges.count; i++) {
        const Edge *edge = &builder->edges.items[i];
        text_append(arena, out, edge->name + node.depth, edge->end - node.depth);
        stream_byte(arena, out, 0);
        append_uleb128(arena, out, edge->offset);
    }
    builder->edges.count = node.first_edge;
}

// Finishes the nodes on the way to `name` that lie deeper than `depth`, and leaves one at just that depth.
static void close_nodes(Builder *builder, const char *name, uint32_t depth)
{
    while (VEC_LAST(&builder->path)->depth > depth) {
        Edge edge = {name, VEC_LAST(&builder->path)->depth, builder->out.count};
        write_node(builder, &builder->out);
        if (VEC_LAST(&builder->path)->depth < depth)
            VEC_PUSH(builder->arena, &builder->path, (OpenNode){NULL, depth, builder->edges.count});
        VEC_PUSH(builder->arena, &builder->edges, edge);
    }
}

static uint32_t room_for_root(const TrieExport *exports, uint32_t count)
{
    uint32_t room = 2;
    for (uint32_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && exports[last + 1].name[0] == exports[first].name[0])
            last++;
        room += common_prefix(&exports[first], &exports[last]) + 1 + LONGEST_OFFSET;
    }
    return room;
}

Bytes export_trie_build(Arena *arena, const TrieExport *exports, uint32_t count)
{
    // dyld cannot look up an empty name.
    if (count && !exports[0].size) {
        exports++;
        count--;
    }
    if (!count)
        return (Bytes){0};
    Builder builder = {arena};
    uint32_t root_room = room_for_root(exports, count);
    VEC_RESERVE(arena, &builder.out, root_room + 32 * (size_t)count);
    builder.out.count = root_room;
    VEC_PUSH(arena, &builder.path, (OpenNode){0});
    for (uint32_t i = 0; i < count; i++) {
        VEC_PUSH(arena, &builder.path, (OpenNode){&exports[i], exports[i].size, builder.edges.count});
        close_nodes(&builder, exports[i].name,
                    i + 1 < count ? common_prefix(&exports[i], &exports[i + 1]) : 0);
    }
    TextBuffer root = {0};
    write_node(&builder, &root);
    memcpy(builder.out.items, root.items, root.count);
    return stream_finish(arena, &builder.out);
}

typedef struct {
    Reader edges;
    uint32_t edges_left, depth;
} Visit;

static bool read_symbol(Arena *arena, Reader data, const TextBuffer *name, TrieExportList *exports)
{
    TrieExport symbol = {arena_text(arena, name->items, name->count), name->count};
    symbol.flags = (uint32_t)read_uleb128(&data);
    symbol.value = read_uleb128(&data);
    const char *imported_name = symbol.flags & TRIE_REEXPORT ? read_text(&data) : "";
    symbol.imported_name = imported_name[0] ? imported_name : NULL;
    VEC_PUSH(arena, exports, symbol);
    return !data.overrun;
}

bool export_trie_read(Arena *arena, Bytes trie, TrieExportList *exports)
{
    if (!trie.size)
        return true;
    VEC(Visit) path = {0};
    TextBuffer name = {0};
    VEC_RESERVE(arena, &name, 1);
    // No byte of a tree is read twice. This also ends any cycle.
    uint64_t bytes_read = 0, name_bytes = 0;
    for (uint64_t offset = 0;;) {
        Reader node = reader_over(trie, false);
        reader_skip(&node, offset);
        uint64_t size = read_uleb128(&node);
        Bytes data = {reader_skip(&node, size), size};
        uint32_t edge_count = (uint32_t)read_uint(&node, 1);
        name_bytes += size ? name.count : 0;
        bytes_read += size + 2;
        if (node.overrun || bytes_read > trie.size || name_bytes / MOST_NAME_BYTES_PER_BYTE > trie.size ||
            (size && !read_symbol(arena, reader_over(data, false), &name, exports)))
            return false;
        VEC_PUSH(arena, &path, (Visit){node, edge_count, name.count});

        while (path.count && !VEC_LAST(&path)->edges_left)
            path.count--;
        if (!path.count)
            return true;
        Visit *parent = VEC_LAST(&path);
        const char *label = read_text(&parent->edges);
        offset = read_uleb128(&parent->edges);
        if (parent->edges.overrun)
            return false;
        parent->edges_left--;
        name.count = parent->depth;
        text_append(arena, &name, label, strlen(label));
        bytes_read += name.count - parent->depth;
    }
}
