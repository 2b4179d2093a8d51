#include "elf/relocatable/groups.h"

#include "base/pool.h"
#include "base/sort.h"
#include "elf/input/object.h"
#include "elf/synthetic/record_buffer.h"
#include "script/script.h"

#define WORD_SIZE 4

bool keeps_groups(const Link *link)
{
    return !link->options->force_group_allocation && !link->script->force_group_allocation;
}

static void tie(Worker *worker, InputFile *file, InputSection *owner, const InputSection *dependent)
{
    owner->traits |= TRAIT_HAS_DEPENDENTS;
    VEC_PUSH(&worker->arena, &file->dependents,
             (Dependent){(uint32_t)(owner - file->sections), (uint32_t)(dependent - file->sections)});
}

// The members make a ring, in which each keeps the next.
static void tie_ring(const Link *link, Worker *worker, InputFile *file, const ElfSection *header)
{
    InputSection *first = NULL, *previous = NULL;
    for (uint64_t i = 1; i < header->size / WORD_SIZE; i++) {
        InputSection *member = file_section(file, group_member(link, file, header, i));
        if (!member || RELAXED(member->state) == SECTION_DISCARDED)
            continue;
        if (previous)
            tie(worker, file, previous, member);
        first = first ? first : member;
        previous = member;
    }
    if (previous != first)
        tie(worker, file, previous, first);
}

static int compare_owners(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const Dependent *)a)->owner, ((const Dependent *)b)->owner);
}

static void tie_file(void *context, Worker *worker, uint32_t position)
{
    const Link *link = context;
    InputFile *file = link->objects.items[position];
    VEC_EACH (group, &file->groups)
        if (file->headers[group->header].type == SHT_GROUP)
            tie_ring(link, worker, file, &file->headers[group->header]);
    sort_stable(&worker->arena, file->dependents.items, file->dependents.count, sizeof(Dependent),
                compare_owners, NULL);
}

void tie_group_members(Link *link)
{
    parallel_for(link->worker, "tie groups", link->objects.count, tie_file, link);
}

// Whether the signature is a global that this very entry defines, and so is in the output under its name.
static bool signature_is_listed(const Link *link, const InputFile *file, uint32_t index)
{
    if (index < file->first_global)
        return false;
    SymbolId id = file_global(file, index);
    uint64_t claim = RELAXED(link_symbol(link, id)->definition);
    return claim_file(claim) == file->id && claim_index(claim) == index &&
           (RELAXED(link->bindings[id].flags) & IS_DEFINED);
}

OutputGroup *add_output_group(Link *link, const InputFile *file, const ElfSection *header)
{
    KeptRelocs *kept = link->kept_relocs;
    OutputGroup *group = NEW(link->arena, OutputGroup);
    VEC_PUSH(link->arena, &kept->groups, group);
    *group = (OutputGroup){
        {".group", kept->groups.count, SHT_GROUP, .alignment = WORD_SIZE, .entry_size = WORD_SIZE},
        file,
        header};
    if (!signature_is_listed(link, file, header->info)) {
        group->own_signature = object_local_name(link, file, header->info);
        kept->signature_count++;
    }
    return group;
}

void add_group_contents(Link *link, PartList *parts)
{
    const KeptRelocs *kept = link->kept_relocs;
    if (!kept->groups.count)
        return;
    uint64_t start = align_up(link->contents_end, WORD_SIZE);
    RecordBuffer out = {link};
    VEC_EACH (entry, &kept->groups) {
        OutputGroup *group = *entry;
        group->output.file_offset = start + out.bytes.count;
        record_put(&out, group_member(link, group->file, group->header, 0), WORD_SIZE);
        VEC_EACH (member, &group->members) {
            record_put(&out, (*member)->index, WORD_SIZE);
            if (kept->reloc_sections[(*member)->index])
                record_put(&out, kept->reloc_sections[(*member)->index], WORD_SIZE);
        }
        group->output.size = start + out.bytes.count - group->output.file_offset;
        if (!group->own_signature)
            group->output.info = kept->global_numbers[file_global(group->file, group->header->info)];
    }
    add_bytes(link, parts, start, out.bytes.items, out.bytes.count);
    link->contents_end = start + out.bytes.count;
}
