// Places for the participants' sections and table entries. A section goes back where it was if it can,
// so that few symbols move.
#include "elf/relink/relink.h"

#include "base/sort.h"
#include "elf/arch/thunks.h"
#include "elf/layout/layout.h"
#include "elf/relink/obstacles.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/tally.h"
#include "elf/target.h"

typedef struct {
    Relink *relink;
    NameMap by_name[2]; // of spaces: those that are not loaded, and those that are
    const char *last_name;
    Space *last_space;
} Placer;

static void recall_layout(Placer *placer)
{
    Relink *relink = placer->relink;
    State *state = &relink->state;
    Link *link = relink->link;
    uint32_t count = state_count(state, TABLE_OUTPUTS);
    relink->spaces = NEW_ARRAY(relink->arena, Space, count);
    for (uint32_t i = 0; i < count; i++) {
        const StoredOutput *stored = state_record(state, TABLE_OUTPUTS, i);
        const char *name = state_text(state, stored->name);
        Space *space = &relink->spaces[i];
        *space = (Space){*stored, arena_text(relink->arena, name, strlen(name)), i};
        OutputSection *output = NEW(relink->arena, OutputSection);
        *output = (OutputSection){
            space->name,         i,           stored->type, stored->flags, stored->address, stored->address,
            stored->file_offset, stored->size};
        VEC_PUSH(relink->arena, &link->outputs, output);
        void **known = name_map_at(relink->arena, &placer->by_name[(stored->flags & SHF_ALLOC) != 0],
                                   space->name, strlen(name));
        *known = *known ? *known : space;
    }
    for (SyntheticKind kind = 0; kind < SYNTHETIC_COUNT; kind++) {
        const StoredSynthetic *stored = state_record(state, TABLE_SYNTHETICS, kind);
        InputSection *section = link_synthetic(link, kind);
        section->output = stored->output < count ? (uint32_t)stored->output : 0;
        section->offset = stored->offset;
        section->state = section->output ? SECTION_LIVE : SECTION_UNREACHED;
    }
}

static void free_old_ranges(Relink *relink, const Participant *participant)
{
    VEC_EACH (range, &participant->old_ranges) {
        Space *space = open_space(relink, range->output);
        if (space->stored.placing == PLACING_ORDERED)
            space->is_reordered = true;
        else if (space->stored.placing == PLACING_FROZEN && space->stored.type != SHT_SYMTAB &&
                 space->stored.type != SHT_STRTAB && space->stored.type != SHT_RELA &&
                 range->output != synthetic_output_index(relink->link, SYNTHETIC_GOT))
            give_up(relink, "%s cannot be patched", space->name);
        else
            space_free(relink, space, range->offset, range->size);
    }
}

static bool suits(const Link *link, const StoredOutput *output, const InputSection *section)
{
    const uint64_t access = SHF_WRITE | SHF_EXECINSTR;
    uint64_t strictest = output->flags & SHF_TLS              ? link->tls_alignment
                         : output->placing == PLACING_ORDERED ? output->alignment
                                                              : link->target->common_page_size;
    bool is_zeros = section->kind == SECTION_NOBITS || section->kind == SECTION_COMMON;
    return !(section->flags & access & ~output->flags) && !((section->flags ^ output->flags) & SHF_TLS) &&
           (is_zeros || output->type != SHT_NOBITS) && (uint64_t)1 << section->alignment_log2 <= strictest &&
           (output->placing != PLACING_FROZEN || section->kind == SECTION_MERGE);
}

static void find_output(Placer *placer, InputSection *section)
{
    Relink *relink = placer->relink;
    const Link *link = relink->link;
    const char *name = layout_output_name(link, section);
    bool is_loaded = section->flags & SHF_ALLOC;
    if (name != placer->last_name || !placer->last_space ||
        is_loaded != ((placer->last_space->stored.flags & SHF_ALLOC) != 0))
        placer->last_space = name_map_get(&placer->by_name[is_loaded], name, strlen(name));
    placer->last_name = name;
    Space *space = placer->last_space;
    if (!space && (section->size || is_loaded))
        give_up(relink, "the output has no section %s yet", name);
    else if (space && !suits(link, &space->stored, section))
        give_up(relink, "%s cannot take %s", name, section_location(link, link->arena, section, 0));
    else if (space)
        section->output = space->index;
    if (space && section->kind != SECTION_MERGE && space->stored.placing == PLACING_ORDERED)
        add_ordered_section(relink, open_space(relink, space->index), section);
}

static void keep_range(Relink *relink, Participant *participant, Range range)
{
    Range *last = participant->ranges.count ? VEC_LAST(&participant->ranges) : NULL;
    if (last && last->output == range.output && last->offset + last->size == range.offset)
        last->size += range.size;
    else
        VEC_PUSH(relink->arena, &participant->ranges, range);
}

static bool is_unplaced(const Relink *relink, const InputSection *section, Placing placing)
{
    return section_is_live(section) && section->kind != SECTION_MERGE && section->output &&
           section->offset == UNPLACED && relink->spaces[section->output].stored.placing == placing;
}

static uint64_t alignment_of(const InputSection *section)
{
    return (uint64_t)1 << section->alignment_log2;
}

static void count_detour(void *context, uint64_t offset)
{
    (void)offset;
    ++*(uint32_t *)context;
}

static bool minds_its_address(const Link *link, const InputSection *section)
{
    return link->options->fix_cortex_a53_843419 && link->target->thunks && (section->flags & SHF_EXECINSTR) &&
           section->kind == SECTION_REGULAR;
}

// A patch makes no thunks. Where an erratum depends on the address, code goes where it needs none.
static bool is_safe_at(const Link *link, const InputSection *section, uint64_t offset)
{
    InputSection trial = {.data = section->data,
                          .size = section->size,
                          .offset = offset,
                          .file = section->file,
                          .index = section->index,
                          .output = section->output};
    uint32_t detours = 0;
    if (minds_its_address(link, section))
        link->target->thunks->find_detours(link, &trial, count_detour, &detours);
    return !detours;
}

static void place_code_safely(Relink *relink, Participant *participant, InputSection *section)
{
    Space *space = open_space(relink, section->output);
    uint64_t alignment = max_u64(alignment_of(section), 4), offset = 0;
    for (uint64_t shift = 0; shift < relink->link->target->common_page_size; shift += alignment) {
        Range taken;
        if (!space_find(relink, space, section->size + shift, alignment, &offset))
            return;
        if (is_safe_at(relink->link, section, offset + shift) &&
            space_take_at(relink, space, offset + shift, section->size, alignment, &taken)) {
            section->offset = offset + shift;
            keep_range(relink, participant, taken);
            return;
        }
    }
    give_up(relink, "%s needs a thunk wherever it goes",
            section_location(relink->link, relink->arena, section, 0));
}

// A section's first global says where it was.
static void restore_sections(Relink *relink, Participant *participant)
{
    const Link *link = relink->link;
    const InputFile *file = participant->file;
    uint64_t *addresses = NEW_ARRAY(relink->arena, uint64_t, file->section_count);
    for (uint32_t i = file->owned_count; i--;) {
        const OwnedSymbol *owned = &file->owned[i];
        const InputSection *section = link->defining_sections[owned->id];
        const StoredSymbol *symbol = symbol_of(relink, relink->subject_of.items[owned->id]);
        if (section && symbol->address)
            addresses[section - file->sections] =
                symbol->address - (section->kind == SECTION_COMMON ? 0 : file->symbols[owned->index].value);
    }
    for (uint32_t i = 0; i < file->section_count; i++) {
        InputSection *section = &file->sections[i];
        if (!addresses[i] || !section->size || !is_unplaced(relink, section, PLACING_FREE))
            continue;
        Space *space = open_space(relink, section->output);
        uint64_t offset = addresses[i] - space->stored.address;
        Range taken;
        if (offset < space->stored.size && is_safe_at(link, section, offset) &&
            space_take_at(relink, space, offset, section->size, alignment_of(section), &taken)) {
            section->offset = offset;
            keep_range(relink, participant, taken);
        }
    }
}

// What still fits its old range takes it before anything that has grown can.
typedef enum { PASS_SAME_PLACE, PASS_ANY_PLACE } Pass;

// Gives the offset, or UNPLACED.
static uint64_t take_place(Relink *relink, Participant *participant, Pass pass, uint32_t output,
                           uint64_t size, uint64_t alignment)
{
    if (!size)
        return 0;
    Space *space = open_space(relink, output);
    Range taken;
    bool is_placed = false;
    for (uint32_t i = 0;
         i < participant->old_ranges.count && !is_placed && space->stored.placing != PLACING_FREE; i++) {
        const Range *old = &participant->old_ranges.items[i];
        is_placed = old->output == output && (pass == PASS_ANY_PLACE || size <= old->size) &&
                    space_take_at(relink, space, align_up(old->offset, alignment), size, alignment, &taken);
    }
    if (!is_placed && pass == PASS_SAME_PLACE)
        return UNPLACED;
    if (!is_placed)
        taken = space_take(relink, space, size, alignment);
    keep_range(relink, participant, taken);
    return taken.offset + taken.size - size;
}

// Fragments of one table may lie in several sections, so they keep their distances.
static void place_together(Relink *relink, Participant *participant, Pass pass, const SectionList *sections)
{
    uint32_t output = sections->items[0]->output;
    uint64_t size = 0, alignment = 1;
    VEC_EACH (section, sections) {
        if (size % alignment_of(*section))
            give_up(relink, "%s would have a gap", relink->spaces[output].name);
        size += (*section)->size;
        alignment = max_u64(alignment, alignment_of(*section));
    }
    uint64_t offset = take_place(relink, participant, pass, output, size, alignment);
    for (uint32_t i = 0; offset != UNPLACED && i < sections->count; i++) {
        sections->items[i]->offset = offset;
        offset += sections->items[i]->size;
    }
}

static void place_sections(Relink *relink, Participant *participant, Pass pass)
{
    const InputFile *file = participant->file;
    SectionList *by_output = NEW_ARRAY(relink->arena, SectionList, relink->link->outputs.count);
    for (InputSection *section = file->sections; section < file->sections + file->section_count; section++) {
        if (is_unplaced(relink, section, PLACING_TOGETHER))
            VEC_PUSH(relink->arena, &by_output[section->output], section);
        else if (pass != PASS_ANY_PLACE || !is_unplaced(relink, section, PLACING_FREE))
            continue;
        else if (section->size && minds_its_address(relink->link, section))
            place_code_safely(relink, participant, section);
        else
            section->offset =
                take_place(relink, participant, pass, section->output, section->size, alignment_of(section));
    }
    for (uint32_t i = 1; i < relink->link->outputs.count; i++)
        if (by_output[i].count)
            place_together(relink, participant, pass, &by_output[i]);
}

static void place_shares(Relink *relink, Participant *participant, Pass pass)
{
    const StateHeader *header = &relink->state.header;
    FileTally *tally = participant->file->tally;
    uint32_t relocs = synthetic_output_index(relink->link, SYNTHETIC_RELOC_DYN);
    const struct {
        Share share;
        uint32_t output;
        uint64_t entry_size, *file_offset;
    } shares[] = {
        {SHARE_RELATIVE_RELOCS, relocs, sizeof(ElfReloc), &participant->relative_relocs},
        {SHARE_SYMBOLIC_RELOCS, relocs, sizeof(ElfReloc), &participant->symbolic_relocs},
        {SHARE_LOCAL_SYMBOLS, header->symbol_table, sizeof(ElfSymbol), &participant->local_symbols},
        {SHARE_SYMBOL_NAMES, header->symbol_names, 1, &participant->symbol_names},
    };
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        uint64_t size = tally->size[shares[i].share] * shares[i].entry_size;
        if (pass == PASS_SAME_PLACE)
            *shares[i].file_offset = 0;
        uint64_t offset = size && !*shares[i].file_offset
                              ? take_place(relink, participant, pass, shares[i].output, size, 1)
                              : UNPLACED;
        if (offset != UNPLACED)
            *shares[i].file_offset = open_space(relink, shares[i].output)->stored.file_offset + offset;
        if (offset != UNPLACED && shares[i].share == SHARE_SYMBOL_NAMES)
            tally->start[SHARE_SYMBOL_NAMES] = offset - 1;
    }
}

// Code that was rewritten for a symbol's address cannot be patched by a distance.
static void join_rigid_users(Relink *relink, const InputFile *file)
{
    const Link *link = relink->link;
    for (const OwnedSymbol *owned = file->owned; owned && owned < file->owned + file->owned_count; owned++) {
        const InputSection *section = link->defining_sections[owned->id];
        const Subject *subject = relink->subject_of.items[owned->id];
        if (section && section_is_live(section) && section->kind != SECTION_MERGE &&
            ((section->flags & SHF_TLS) || link->target->thunks) &&
            symbol_of(relink, subject)->address !=
                section_address(link, section) +
                    (section->kind == SECTION_COMMON ? 0 : file->symbols[owned->index].value))
            join_mentioners(relink, subject, MENTION_IS_RIGID);
    }
}

static void check_ordered_code(Relink *relink, const InputFile *file)
{
    for (const InputSection *section = file->sections; section < file->sections + file->section_count;
         section++)
        if (section_is_live(section) && relink->spaces[section->output].is_reordered &&
            !is_safe_at(relink->link, section, section->offset))
            give_up(relink, "%s needs a thunk", section_location(relink->link, relink->arena, section, 0));
}

static void find_outputs(Placer *placer, const InputFile *file)
{
    Relink *relink = placer->relink;
    for (InputSection *section = file->sections; section < file->sections + file->section_count; section++) {
        if (!section_is_live(section))
            continue;
        find_output(placer, section);
        section->offset = section->output && section->kind != SECTION_MERGE ? UNPLACED : 0;
    }
    const char *obstacle = obstacle_in_file(relink->link, relink->arena, file);
    if (obstacle || file_marks_frames(relink->link, file))
        give_up(relink, "%s", obstacle ? obstacle : "start-up code changed");
}

bool place_participants(Relink *relink)
{
    Placer placer = {relink};
    recall_layout(&placer);
    uint32_t count = relink->participants.count;
    Participant **participants = memcpy(NEW_ARRAY(relink->arena, Participant *, count),
                                        (void *)relink->participants.items, count * sizeof(Participant *));
    for (uint32_t i = 0; i < count; i++) {
        free_old_ranges(relink, participants[i]);
        if (participants[i]->file)
            find_outputs(&placer, participants[i]->file);
    }
    if (!still_possible(relink))
        return false;
    keep_unowned_names(relink);
    for (uint32_t i = 0; i < count; i++)
        if (participants[i]->file)
            restore_sections(relink, participants[i]);
    for (Pass pass = PASS_SAME_PLACE; pass <= PASS_ANY_PLACE; pass++) {
        for (uint32_t i = 0; i < count && !relink->reason; i++) {
            if (!participants[i]->file)
                continue;
            place_sections(relink, participants[i], pass);
            place_shares(relink, participants[i], pass);
        }
    }
    for (uint32_t i = 1; i < relink->link->outputs.count; i++)
        if (relink->spaces[i].is_reordered)
            lay_out_ordered(relink, &relink->spaces[i]);
    VEC_EACH (file, &relink->link->objects) {
        check_ordered_code(relink, *file);
        join_rigid_users(relink, *file);
    }
    return still_possible(relink);
}
