#include "elf/select/merge.h"

#include "base/name_map.h"
#include "base/pool.h"
#include "elf/input/contents.h"

// A space is a destination and an alignment.
#define ALIGNMENT_BITS 4
#define ORPHAN_DESTINATIONS ((uint32_t)1 << (31 - ALIGNMENT_BITS))

typedef struct {
    Link *link;
    uint32_t *first_input; // by position in link->objects
    _Atomic bool has_orphans;
} Gathering;

bool merge_input_from_section(const Link *link, Worker *worker, const InputSection *section,
                              MergeInput *input)
{
    const uint8_t *bytes = section->data;
    if (section->traits & TRAIT_COMPRESSED) {
        uint8_t *inflated = NEW_ARRAY(&worker->arena, uint8_t, section->size);
        if (!section_inflate(link, worker, section, inflated))
            return false;
        bytes = inflated;
    }
    *input = (MergeInput){.bytes = bytes,
                          .size = (uint32_t)section->size,
                          .entry_size = (uint32_t)section_header(link, section).entry_size,
                          .alignment = 1U << section->alignment_log2,
                          .is_strings = section->flags & SHF_STRINGS};
    return true;
}

static uint32_t space_of(uint32_t destination, const InputSection *section)
{
    return destination << ALIGNMENT_BITS | section->alignment_log2;
}

static void gather_file(void *context, Worker *worker, uint32_t position)
{
    Gathering *gathering = context;
    const Link *link = gathering->link;
    const InputFile *file = link->objects.items[position];
    for (uint32_t i = 0; i < file->merge_sections.count; i++) {
        InputSection *section = file_section(file, file->merge_sections.items[i]);
        uint32_t index = gathering->first_input[position] + i;
        MergeInput *input = &link->merger->set.inputs[index];
        if (!section || section->kind != SECTION_MERGE || !section_is_live(section) ||
            !merge_input_from_section(link, worker, section, input))
            continue;
        section->detail = index;
        link->merger->sections[index] = section;
        input->space = space_of(section->rule, section);
        if (section->rule == RULE_ORPHAN)
            gathering->has_orphans = true;
    }
}

// An orphan's destination is its name, and whether it is loaded.
static void give_orphans_spaces(Link *link)
{
    const Merger *merger = link->merger;
    NameMap first_by_name[2] = {{0}};
    for (uint32_t i = 0; i < merger->set.input_count; i++) {
        const InputSection *section = merger->sections[i];
        if (!section || section->rule != RULE_ORPHAN)
            continue;
        const char *name = section_name(link, section);
        void **first =
            name_map_at(link->arena, &first_by_name[(section->flags & SHF_ALLOC) != 0], name, strlen(name));
        if (!*first)
            *first = merger->sections[i];
        merger->set.inputs[i].space =
            space_of(ORPHAN_DESTINATIONS | ((const InputSection *)*first)->detail, section);
    }
}

static void shrink_section(void *context, Worker *worker, uint32_t index)
{
    (void)worker;
    const Merger *merger = context;
    if (merger->sections[index])
        merger->sections[index]->size = merger->set.inputs[index].merged_size;
}

bool merge_sections(Link *link)
{
    Merger *merger = link->merger = NEW(link->arena, Merger);
    Gathering gathering = {link, NEW_ARRAY(link->arena, uint32_t, link->objects.count)};
    uint64_t count = 0;
    for (uint32_t i = 0; i < link->objects.count; i++) {
        gathering.first_input[i] = (uint32_t)count;
        count += link->objects.items[i]->merge_sections.count;
    }
    if (count >= ORPHAN_DESTINATIONS)
        return diag_error(link->worker, 0, "too many mergeable sections: the limit is %u",
                          ORPHAN_DESTINATIONS - 1);
    merger->set.input_count = (uint32_t)count;
    merger->set.shares_tails = link->options->optimize >= 2;
    merger->set.inputs = NEW_ARRAY(link->arena, MergeInput, count);
    merger->sections = NEW_ARRAY(link->arena, InputSection *, count);
    parallel_for(link->worker, "gather merge inputs", link->objects.count, gather_file, &gathering);
    if (gathering.has_orphans)
        give_orphans_spaces(link);
    merge_pieces(link->worker, &merger->set);
    parallel_for(link->worker, "shrink merge inputs", merger->set.input_count, shrink_section, merger);
    return diag_checkpoint(link->worker);
}

bool resolve_merged_sections(Link *link)
{
    Merger *merger = link->merger;
    uint32_t *positions = NEW_ARRAY(link->arena, uint32_t, merger->set.input_count);
    for (uint32_t i = 0; i < merger->set.input_count; i++) {
        const InputSection *section = merger->sections[i];
        if (section && section->size && section->offset + section->size > UINT32_MAX)
            return diag_error(link->worker, 0, "merged strings or constants lie more than 4 GiB into %s",
                              link->outputs.items[section->output]->name);
        positions[i] = section ? (uint32_t)section->offset : 0;
    }
    merge_resolve(link->worker, &merger->set, positions);
    merger->is_resolved = true;
    return true;
}

SymbolPlace merged_place(const Link *link, const InputSection *section, uint64_t offset)
{
    const Merger *merger = link->merger;
    if (merger->is_resolved)
        return (SymbolPlace){section, merged_address(link, section, offset) - section_address(link, section)};
    const MergeInput *input = merge_input_of(link, section);
    uint32_t inside = (uint32_t)min_u64(offset, input->size);
    uint64_t beyond = offset - inside;
    const InputSection *owner = merger->sections[merge_locate(&merger->set, input, &inside)];
    return (SymbolPlace){owner, inside + beyond};
}
