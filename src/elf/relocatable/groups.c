#include "elf/relocatable/groups.h"

#include "base/pool.h"
#include "elf/input/dependents.h"
#include "elf/input/object.h"
#include "elf/synthetic/record_buffer.h"
#include "script/script.h"

#define WORD_SIZE 4

bool keeps_groups(const Link *link)
{
    return !link->options->force_group_allocation && !link->script->force_group_allocation;
}

static void tie_file(void *context, Worker *worker, uint32_t position)
{
    const Link *link = context;
    tie_whole_groups(link, worker, link->objects.items[position]);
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
