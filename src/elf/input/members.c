// Lists the members of archives and gives every file its number.
#include "elf/input/inputs.h"

#include "base/pool.h"
#include "elf/input/elf_file.h"
#include "elf/input/search.h"
#include "elf/lto/lto.h"
#include "elf/target.h"

// Below this much input for each, a further thread costs more than it saves.
#define BYTES_PER_THREAD (3 * MIB / 2)

typedef VEC(uint64_t) OffsetList;

// An index lists members in file order. One that does not is ignored, like a missing one.
static bool list_indexed_members(Worker *worker, const Archive *archive, OffsetList *offsets)
{
    for (uint64_t i = 0, last = 0; i < archive->index_count; i++) {
        uint64_t offset = archive_index_offset(archive, i);
        if (offset < last || !offset)
            return false;
        if (offset > last)
            VEC_PUSH(&worker->arena, offsets, offset);
        last = offset;
    }
    return true;
}

static void list_all_members(Worker *worker, const Archive *archive, uint64_t order, OffsetList *offsets)
{
    offsets->count = 0;
    ArchiveMember member;
    for (uint64_t offset = archive->first_member;
         offset < archive->file.bytes.size && archive_member_at(worker, archive, offset, order, &member);
         offset = member.next)
        if (!starts_with(member.name, "__.SYMDEF"))
            VEC_PUSH(&worker->arena, offsets, offset);
}

// An `ar` that cannot read IR lists only a marker for gcc's, and nothing for LLVM's.
static bool index_misses_ir(Worker *worker, const Archive *archive, uint64_t order)
{
    if (bytes_start_with(archive->index_names, "__gnu_lto_"))
        return true;
    ArchiveMember first;
    return archive->first_member < archive->file.bytes.size &&
           (!archive->index_count || archive_index_offset(archive, 0) > archive->first_member) &&
           archive_load_member(worker, archive, archive->first_member, order, &first) &&
           classify_content(first.bytes) == CONTENT_BITCODE;
}

static void list_members(void *context, Worker *worker, uint32_t index)
{
    const Link *link = context;
    Input *input = link->inputs->list.items[index];
    if (input->role != ROLE_ARCHIVE)
        return;
    const Archive *archive = &input->archive;
    if (!elf_matches_target(link, first_elf_member(worker, archive)))
        diag_error(worker, index, "%s is incompatible with %s", archive->file.path, link->target->emulation);
    OffsetList offsets = {0};
    input->uses_index = archive->has_index && !input->state.whole_archive &&
                        !index_misses_ir(worker, archive, index) &&
                        list_indexed_members(worker, archive, &offsets);
    if (!input->uses_index)
        list_all_members(worker, archive, index, &offsets);
    input->member_offsets = offsets.items;
    input->file_count = offsets.count;
}

bool inputs_number_files(Link *link)
{
    Inputs *inputs = link->inputs;
    if (link->used_lto)
        lto_insert_objects(link);
    inputs_start_threads(link, inputs->weight / BYTES_PER_THREAD);
    parallel_for(link->worker, "list members", inputs->list.count, list_members, link);

    uint64_t count = 0;
    VEC_EACH (input, &inputs->list) {
        (*input)->first_file = (FileId)count;
        count += (*input)->file_count;
    }
    if (count >= MAX_FILES)
        return diag_error(link->worker, 0, "too many input files: the limit is %u", MAX_FILES - 1);
    link->file_count = (uint32_t)count + 1; // the internal file is last
    link->files = NEW_ARRAY(link->arena, InputFile *, link->file_count);
    inputs->by_file = NEW_ARRAY(link->arena, Input *, link->file_count);
    VEC_EACH (input, &inputs->list)
        for (uint32_t i = 0; i < (*input)->file_count; i++)
            inputs->by_file[(*input)->first_file + i] = *input;
    return diag_checkpoint(link->worker);
}
