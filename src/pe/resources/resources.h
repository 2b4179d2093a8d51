// Resources. Each input brings a tree of its own, by type, name and language, and an image has room for one.
#pragma once

#include "base/runtime.h"

// A relocation in a tree, by which a leaf finds its data.
typedef struct {
    uint32_t offset; // of the relocated field, which holds the addend
    Bytes target;    // from the relocation's symbol to the end of that symbol's section
} ResourceLink;

typedef struct {
    const char *file; // as messages show it
    uint64_t order;   // for diagnostics
    // A section named .rsrc or .rsrc$01, or a whole .res file. A .rsrc$02 is reached only through links.
    Bytes tree;
    const ResourceLink *links;
    uint32_t link_count;
} ResourceInput;

typedef struct ResourceTree ResourceTree;

// Whether this is what a resource compiler writes before it is turned into an object.
bool is_res_file(Bytes bytes);

// Reports failure, and then returns null.
ResourceTree *resources_merge(Worker *worker, const ResourceInput *inputs, uint32_t count);
uint32_t resources_size(const ResourceTree *tree);
// Writes the .rsrc section for the address `rva`. `out` is zeroed.
void resources_write(const ResourceTree *tree, uint32_t rva, uint8_t *out);
