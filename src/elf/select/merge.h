// SHF_MERGE sections. Pieces are shared among sections that have one alignment and one destination.
#pragma once

#include "elf/resolve/symbols.h"
#include "passes/merge.h"

struct Merger {
    MergeSet set;
    InputSection **sections; // by input
    bool is_resolved;
};

// After collection: merges the live sections and shrinks each to the pieces that it owns.
bool merge_sections(Link *link);
// After layout: prepares merged_address().
bool resolve_merged_sections(Link *link);

// Describes a live merge section to the engine, inflating it if need be. `space` is left to the caller.
bool merge_input_from_section(const Link *link, Worker *worker, const InputSection *section,
                              MergeInput *input);

static inline const MergeInput *merge_input_of(const Link *link, const InputSection *section)
{
    return &link->merger->set.inputs[section->detail];
}

// An offset past the end of the section counts from its last piece.
static inline uint64_t merged_address(const Link *link, const InputSection *section, uint64_t offset)
{
    const MergeInput *input = merge_input_of(link, section);
    uint32_t inside = (uint32_t)min_u64(offset, input->size);
    return link->outputs.items[section->output]->address + merge_translate(input, inside) + (offset - inside);
}

// The same as a place, which works before layout too.
SymbolPlace merged_place(const Link *link, const InputSection *section, uint64_t offset);
