// Once the participants have their places: writing them, and patching the uses of symbols that moved.
#include "elf/relink/relink.h"

#include "base/pool.h"
#include "base/trace.h"
#include "elf/relink/fillers.h"
#include "elf/relink/pieces.h"
#include "elf/synthetic/dynamic_relocs.h"
#include "elf/synthetic/dynamic_symbols.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/slots.h"
#include "elf/write/section.h"

// A larger section is a task of its own.
#define SMALLEST_LONE_SECTION (64 * KIB)

// ---- Addresses ----

static void assign_addresses(Relink *relink)
{
    Link *link = relink->link;
    if (synthetic_is_live(link, SYNTHETIC_EH_FRAME_HDR))
        link->tables->frame_index = NEW_ARRAY(link->arena, uint64_t, link->tables->total[SHARE_FDES]);
    if (link->is_dynamic) {
        link->tables->dynamic_symbols = NEW(link->arena, DynamicSymbols);
        allot_dynamic_symbols(link);
    }
    assign_symbol_addresses(link);
    VEC_EACH (place, &relink->subjects) {
        Subject *subject = *place;
        const Binding *binding = subject->binding;
        if (subject->is_local)
            subject->address = subject->is_dead ? 0
                               : binding->slots ? link->slots->symbols.items[binding->slots].resolver
                                                : binding->address;
    }
    place_other_slots(relink);
}

// Returns whether any moved.
static bool move_end_symbols(Relink *relink)
{
    bool has_moved = false;
    for (uint32_t i = 1; i < relink->link->outputs.count; i++) {
        const Space *space = &relink->spaces[i];
        if (!space->is_open || !space->stored.end_symbol)
            continue;
        Subject *subject = subject_for(relink, space->stored.end_symbol);
        uint64_t end = space->stored.address + space_end(space);
        has_moved |= subject->address != end;
        subject->address = subject->binding->address = end;
    }
    return has_moved;
}

// ---- The participants' own bytes ----

// One large section of a participant, or else all its small ones and its dynamic relocations.
typedef struct {
    Participant *participant;
    InputSection *section;
} Chore;

typedef struct {
    Relink *relink;
    VEC(Chore) chores;
    Scratch *buffers; // by worker
} Writing;

static void write_one_section(const Writing *writing, Worker *worker, InputSection *section)
{
    const Link *link = writing->relink->link;
    const OutputSection *output = link->outputs.items[section->output];
    if (!section_is_live(section) || !section->size || output->type == SHT_NOBITS)
        return;
    uint8_t *bytes = scratch_get(&worker->arena, &writing->buffers[worker->index], section->size);
    write_section(link, worker, section, bytes);
    patch_write(&writing->relink->output, output->file_offset + section->offset, bytes, section->size);
}

static void write_relocs(const Writing *writing, Worker *worker, const InputFile *file, Share share,
                         uint64_t offset)
{
    uint64_t size = file->tally->size[share] * sizeof(ElfReloc);
    uint8_t *bytes = scratch_get(&worker->arena, &writing->buffers[worker->index], size);
    write_dynamic_relocs(writing->relink->link, worker, file, share, bytes);
    patch_write(&writing->relink->output, offset, bytes, size);
}

static void do_chore(void *context, Worker *worker, uint32_t index)
{
    const Writing *writing = context;
    const Chore *chore = &writing->chores.items[index];
    Participant *participant = chore->participant;
    const InputFile *file = participant->file;
    if (chore->section) {
        write_one_section(writing, worker, chore->section);
        return;
    }
    for (InputSection *section = file->sections; section < file->sections + file->section_count; section++)
        if (section->size < SMALLEST_LONE_SECTION)
            write_one_section(writing, worker, section);
    write_relocs(writing, worker, file, SHARE_RELATIVE_RELOCS, participant->relative_relocs);
    write_relocs(writing, worker, file, SHARE_SYMBOLIC_RELOCS, participant->symbolic_relocs);
    record_uses(writing->relink->link, worker, file, participant->relative_relocs, &participant->record);
}

static void write_participants(Relink *relink)
{
    Writing writing = {relink,
                       .buffers = NEW_ARRAY(relink->arena, Scratch, relink->worker->runtime->worker_count)};
    for (uint32_t i = 1; i < relink->link->outputs.count; i++)
        if (relink->spaces[i].is_reordered)
            move_ordered(relink, &relink->spaces[i]);
    VEC_EACH (participant, &relink->participants) {
        const InputFile *file = (*participant)->file;
        if (file)
            VEC_PUSH(relink->arena, &writing.chores, (Chore){*participant});
        for (uint32_t i = 0; file && i < file->section_count; i++)
            if (file->sections[i].size >= SMALLEST_LONE_SECTION)
                VEC_PUSH(relink->arena, &writing.chores, (Chore){*participant, &file->sections[i]});
    }
    parallel_for(relink->worker, "write changed files", writing.chores.count, do_chore, &writing);
    VEC_EACH (participant, &relink->participants)
        if ((*participant)->record.obstacle)
            give_up(relink, "%s", (*participant)->record.obstacle);
}

// ---- In order ----

static bool place_and_number(Relink *relink)
{
    trace_phase(relink->worker, "patch tables");
    update_libraries(relink);
    place_pieces(relink);
    place_new_copies(relink);
    assign_new_slots(relink);
    if (!still_possible(relink))
        return false;
    move_end_symbols(relink);
    assign_addresses(relink);
    update_dynamic_symbols(relink);
    if (!still_possible(relink))
        return false;
    write_got_words(relink);
    // A static program finds the relocations of its IFUNCs between two symbols.
    if (move_end_symbols(relink))
        write_got_words(relink);
    write_plt_entries(relink);
    write_new_copies(relink);
    update_symbol_table(relink);
    update_frame_index(relink);
    return still_possible(relink);
}

bool update_output(Relink *relink)
{
    if (!place_and_number(relink))
        return false;
    trace_phase(relink->worker, "patch sections");
    write_participants(relink);
    trace_phase(relink->worker, "patch uses");
    VEC_EACH (subject, &relink->subjects)
        patch_uses(relink, *subject);
    if (relink->link->slots->relaxed_too_far)
        give_up(relink, "a symbol is out of reach");
    fill_holes(relink);
    update_headers(relink);
    update_build_id(relink);
    return still_possible(relink);
}
