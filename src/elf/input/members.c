// Lists the members of archives and gives every file its number.
#include "elf/input/inputs.h"

#include "base/pool.h"
#include "elf/input/elf_file.h"
#include "elf/input/search.h"
#include "elf/lto/lto.h"
#include "elf/target.h"
#include "passes/archive_index.h"
#include "passes/threads.h"

static void list_members(void *context, Worker *worker, uint32_t index)
{
    const Link *link = context;
    Input *input = link->inputs->list.items[index];
    if (input->role != ROLE_ARCHIVE)
        return;
    const Archive *archive = &input->archive;
    if (!elf_matches_target(link, first_elf_member(worker, archive)))
        diag_error(worker, index, "%s is incompatible with %s", archive->file.path, link->target->emulation);
    ArchiveMembers members = archive_list_members(worker, archive, !input->state.whole_archive, index);
    input->uses_index = members.are_indexed;
    input->member_offsets = members.offsets.items;
    input->file_count = members.offsets.count;
}

bool inputs_number_files(Link *link)
{
    Inputs *inputs = link->inputs;
    if (link->used_lto)
        lto_insert_objects(link);
    inputs_start_threads(link, threads_for_bytes(inputs->weight));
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
