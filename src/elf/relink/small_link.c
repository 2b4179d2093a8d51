// The small link: the participants alone, through the full link's stages.
#include "elf/relink/relink.h"

#include "base/pool.h"
#include "base/sort.h"
#include "elf/arch/machine.h"
#include "elf/input/inputs.h"
#include "elf/input/object.h"
#include "elf/layout/layout.h"
#include "elf/relink/obstacles.h"
#include "elf/relink/room.h"
#include "elf/resolve/claims.h"
#include "elf/resolve/exports.h"
#include "elf/resolve/resolve.h"
#include "elf/resolve/symbols.h"
#include "elf/select/frames.h"
#include "elf/select/scan.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/tally.h"
#include "script/script.h"

// A patch costs more for each byte than a full link does, and leaves gaps.
#define LARGEST_SURE_PATCH (32 * MIB)
#define LARGEST_SHARE_PATCHED 3

// The state's files are not counted again in each small link: the arrays by FileId stay untouched.
static bool start_link(Relink *relink, uint64_t size)
{
    const StateHeader *header = &relink->state.header;
    Link *link = relink->link = NEW(relink->arena, Link);
    *link = *relink->blank;
    // These look at all the symbols, so examine_symbols() sees to them.
    Options *options = NEW(relink->arena, Options);
    *options = *link->options;
    options->no_undefined_version = false;
    options->require_defined.count = 0;
    link->options = options;
    link->room_after = room_after;
    link->is_dynamic = header->is_dynamic;
    link->image_base = header->image_base;
    link->tls_address = header->tls_address;
    link->tls_size = header->tls_size;
    link->tls_alignment = header->tls_alignment;
    link->inputs = NEW(link->arena, Inputs);
    link->script = NEW(link->arena, Script);
    link->file_count = (uint32_t)header->tables[TABLE_FILES].capacity + 1;
    link->files = NEW_ARRAY(link->arena, InputFile *, link->file_count);
    link->files[0] = NEW(link->arena, InputFile);
    *link->files[0] = (InputFile){.kind = FILE_INTERNAL, .path = "<untouched>"};
    start_threads(relink, size / BYTES_PER_THREAD);
    link->worker_states = NEW_ARRAY(link->arena, WorkerState, link->worker->runtime->worker_count);
    resolver_init(link);
    VEC_EACH (name, &relink->blank->options->require_defined)
        symbol_keep(link, symbol_declare(link, *name, 0));
    return exports_prepare(link) && layout_prepare(link);
}

typedef struct {
    Link *link;
    VEC(Participant *) participants;
} Reading;

static void read_file(void *context, Worker *worker, uint32_t index)
{
    const Reading *reading = context;
    InputFile *file = reading->participants.items[index]->file;
    if (object_open(reading->link, worker, file) && check_object_symbols(reading->link, worker, file))
        object_read_sections(reading->link, worker, file);
}

static bool prepare_to_read(Relink *relink, Participant *participant)
{
    Link *link = relink->link;
    if (!participant->path && !open_participant(relink, participant))
        return false;
    const StoredInput *input =
        stored_input(&relink->state, stored_file(&relink->state, participant->id)->input);
    participant->file = link->files[participant->id] = NEW(link->arena, InputFile);
    *participant->file = (InputFile){
        .id = participant->id,
        .path = participant->path,
        .archive = participant->archive,
        .bytes = participant->bytes,
        .state = input->state,
        .excluded_from_export = participant->archive && is_excluded_from_export(link, participant->archive)};
    return true;
}

static void intern_names(Link *link, Participant *participant)
{
    InputFile *file = participant->file;
    interner_make_room(link->worker, &link->names,
                       (uint64_t)file->symbol_count + file->groups.count + file->link_once_sections.count);
    claim_object(link, link->worker, file);
    record_mentions(link->arena, file, link, &participant->record);
}

bool read_participants(Relink *relink)
{
    Reading reading = {relink->link};
    VEC_EACH (place, &relink->participants) {
        Participant *participant = *place;
        if (participant->is_gone && !participant->has_mentions)
            update_mentions(relink, participant);
        if (participant->is_gone || participant->file ||
            (participant->has_mentions && !file_is_linked(relink, participant->id)))
            continue;
        if (!prepare_to_read(relink, participant))
            return false;
        VEC_PUSH(relink->arena, &reading.participants, participant);
    }
    parallel_for(relink->worker, "read changed files", reading.participants.count, read_file, &reading);
    if (!still_possible(relink))
        return false;
    VEC_EACH (participant, &reading.participants)
        if ((*participant)->file->ir)
            return give_up(relink, "%s may need link-time optimisation (LTO)",
                           stored_file_name(relink, (*participant)->id));
    VEC_EACH (participant, &reading.participants)
        intern_names(relink->link, *participant);
    find_subjects(relink);
    VEC_EACH (participant, &reading.participants)
        if (!(*participant)->has_mentions)
            update_mentions(relink, *participant);
    return still_possible(relink);
}

static bool resolve(Relink *relink)
{
    do {
        relink->has_grown = false;
        if (!read_participants(relink))
            return false;
        hold_contests(relink);
        if (relink->members_are_unsettled) {
            settle_members(relink);
            relink->has_grown = true;
        }
    } while (relink->has_grown && still_possible(relink));
    return still_possible(relink);
}

static int compare_participants(const void *a, const void *b, const void *context)
{
    return compare_files((Relink *)context, (*(Participant *const *)a)->id, (*(Participant *const *)b)->id);
}

static bool list_objects(Relink *relink)
{
    Link *link = relink->link;
    sort_stable(relink->arena, (void *)relink->participants.items, relink->participants.count,
                sizeof(Participant *), compare_participants, relink);
    VEC_EACH (place, &relink->participants) {
        Participant *participant = *place;
        if (!file_is_linked(relink, participant->id))
            participant->file = link->files[participant->id] = NULL;
        else if (file_is_pinned(participant->file))
            return give_up(relink, "%s has symbol versions, a warning or a local IFUNC",
                           stored_file_name(relink, participant->id));
        else
            VEC_PUSH(link->arena, &link->objects, participant->file);
    }
    return true;
}

// A __start_ or __stop_ symbol that an untouched file reaches keeps the participants' sections too.
static void declare_bound(Relink *relink, const char *prefix, const char *section)
{
    const char *name = arena_format(relink->arena, "%s%s", prefix, section);
    symbol_declare(relink->link, name, 0);
    const StoredSymbol *symbol = symbol_named(relink, name);
    bool is_wanted =
        (symbol->facts & FACT_IN_OBJECT) || ((symbol->facts & FACT_IN_LIBRARY) && !symbol->library);
    if (is_wanted && !symbol->owner && !(symbol->marks & MARK_IS_LINKERS))
        give_up(relink, "the linker must now define %s", name);
}

static bool bind(Relink *relink)
{
    Link *link = relink->link;
    internal_file_init(link);
    scanner_init(link);
    VEC_EACH (name, &link->scanner->bounded_names) {
        declare_bound(relink, "__start_", *name);
        declare_bound(relink, "__stop_", *name);
    }
    find_subjects(relink);
    impose_claims(relink);
    if (!still_possible(relink) || relink->has_grown)
        return !relink->reason;
    if (!bind_symbols(link) || link->resolver->has_lost_definitions)
        return give_up(relink, "a symbol is defined twice, or by unequal COMDAT groups");
    bind_other_symbols(relink);
    return still_possible(relink);
}

static void forget_small_link(Relink *relink)
{
    VEC_EACH (place, &relink->participants) {
        (*place)->file = NULL;
        (*place)->record = (FileRecord){0};
        (*place)->ranges.count = 0;
    }
    VEC_EACH (place, &relink->subjects)
        **place = (Subject){(*place)->number, (*place)->released};
    relink->subject_of.count = relink->copies.count = 0;
}

bool run_small_link(Relink *relink)
{
    uint64_t size = 0;
    VEC_EACH (participant, &relink->participants)
        size += (*participant)->is_gone ? 0 : stored_file(&relink->state, (*participant)->id)->size;
    if (size > max_u64(LARGEST_SURE_PATCH, relink->state.header.input_size / LARGEST_SHARE_PATCHED))
        return give_up(relink, "so much of the input is involved that a patch would be slower");
    forget_small_link(relink);
    if (!start_link(relink, size) || !resolve(relink) || !list_objects(relink) || !bind(relink))
        return still_possible(relink) && give_up(relink, "the changes bring an error");
    if (relink->has_grown)
        return true;
    Link *link = relink->link;
    scan_sections(link);
    if (link->scanner->has_text_relocations)
        return give_up(relink, "the changes bring text relocations");
    if (!still_possible(relink))
        return false;
    examine_symbols(relink);
    if (relink->has_grown || !still_possible(relink))
        return !relink->reason;
    frames_trim(link);
    link->tables = NEW(link->arena, Tables);
    link->tables->aarch64_features = relink->state.header.aarch64_features;
    link->machine = NEW(link->arena, Machine);
    if (link->target->prepare)
        link->target->prepare(link);
    tally_files(link);
    return still_possible(relink);
}
