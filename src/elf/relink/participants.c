// The files and symbols that a relink involves.
#include "elf/relink/relink.h"

#include "elf/input/inputs.h"
#include "elf/input/shared.h"
#include "elf/relink/paths.h"

#define CHANGES_SHOWN 20

bool give_up(Relink *relink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!relink->reason)
        relink->reason =
            relink->state.fault ? relink->state.fault : arena_vformat(relink->arena, format, arguments);
    va_end(arguments);
    return false;
}

void start_threads(const Relink *relink, uint64_t useful)
{
    Link asking = *relink->blank;
    inputs_start_threads(&asking, useful);
}

bool still_possible(Relink *relink)
{
    Runtime *runtime = relink->worker->runtime;
    if (relink->state.fault || relink->state.file.overrun || relink->output.overrun)
        give_up(relink, STATE_IS_DAMAGED);
    for (uint32_t i = 0; i < runtime->worker_count; i++)
        VEC_EACH (diagnostic, &runtime_worker(runtime, i)->diagnostics)
            if (diagnostic->stage >= relink->first_stage)
                return give_up(relink, "the changes bring an error or a warning");
    return !relink->reason;
}

void note_change(Relink *relink, const char *what, const char *name)
{
    if (relink->change_count++ < CHANGES_SHOWN)
        text_format(relink->arena, &relink->changes, "\n>>> %s: %s", what, name);
    else if (relink->change_count == CHANGES_SHOWN + 1)
        text_format(relink->arena, &relink->changes, "\n>>> and more");
}

static const char *input_path(Relink *relink, uint32_t input)
{
    State *state = &relink->state;
    const char *path = state_text(state, stored_path(state, stored_input(state, input)->path)->name);
    return arena_text(relink->arena, path, strlen(path));
}

const char *stored_file_name(Relink *relink, FileId id)
{
    State *state = &relink->state;
    const StoredFile *file = stored_file(state, id);
    const char *path = input_path(relink, file->input);
    if (stored_input(state, file->input)->role != ROLE_ARCHIVE)
        return path;
    return arena_format(relink->arena, "%s(%s)", path, state_text(state, file->name));
}

int compare_files(Relink *relink, FileId a, FileId b)
{
    State *state = &relink->state;
    const StoredFile *first = stored_file(state, a), *second = stored_file(state, b);
    if (first->input == second->input)
        return compare_u64(first->rank, second->rank);
    int order = compare_u64(stored_input(state, first->input)->argument,
                            stored_input(state, second->input)->argument);
    return order ? order : compare_u64(first->input, second->input);
}

void set_file_marks(Relink *relink, FileId id, uint32_t set, uint32_t cleared)
{
    StoredFile file = *stored_file(&relink->state, id);
    file.marks = (file.marks & ~cleared) | set;
    state_put(&relink->state, TABLE_FILES, id, &file);
}

Subject *subject_for(Relink *relink, uint32_t number)
{
    Subject *subject = name_map_get(&relink->subjects_by_number, &number, sizeof number);
    if (!subject) {
        subject = NEW(relink->arena, Subject);
        subject->number = number;
        *name_map_at(relink->arena, &relink->subjects_by_number, &subject->number, sizeof number) = subject;
        VEC_PUSH(relink->arena, &relink->subjects, subject);
    }
    return subject;
}

Participant *join(Relink *relink, FileId id)
{
    State *state = &relink->state;
    if (is_participant(relink, id))
        return relink->by_file[id];
    const StoredFile *file = stored_file(state, id);
    Participant *participant = NEW(relink->arena, Participant);
    *participant = (Participant){id, file->marks & FILE_IS_LINKED, .old_properties = file->properties};
    if (!id || state->fault) {
        give_up(relink, STATE_IS_DAMAGED);
        return participant;
    }
    if (file->marks & FILE_IS_PINNED)
        give_up(relink, "%s has symbol versions, a warning, a local IFUNC or start-up code",
                stored_file_name(relink, id));
    BLOB_EACH(Range, range, state, file->ranges)
    VEC_PUSH(relink->arena, &participant->old_ranges, *range);
    BLOB_EACH(uint32_t, number, state, file->mentions)
    {
        const Mention *mention = stored_mention(state, *number);
        if (mention->flags & MENTION_REACHES)
            subject_for(relink, mention->symbol)->released++;
    }
    relink->by_file[id] = participant;
    relink->has_grown = true;
    VEC_PUSH(relink->arena, &relink->participants, participant);
    return participant;
}

const MappedFile *open_input(Relink *relink, uint32_t input)
{
    const char *path = input_path(relink, input);
    if (relink->state.fault)
        return NULL;
    if (!relink->opened[input]) {
        MappedFile *file = NEW(relink->arena, MappedFile);
        if (file_open(relink->worker, path, file) != 0 || file->identity.changed_ns > relink->start_time) {
            give_up(relink, "%s cannot be read, or changed during the link", path);
            return NULL;
        }
        relink->opened[input] = file;
    }
    return relink->opened[input];
}

bool open_participant(Relink *relink, Participant *participant)
{
    const StoredFile *stored = stored_file(&relink->state, participant->id);
    const MappedFile *file = open_input(relink, stored->input);
    if (!file)
        return false;
    participant->path = file->path;
    participant->bytes = file->bytes;
    if (stored_input(&relink->state, stored->input)->role != ROLE_ARCHIVE)
        return true;
    Archive archive;
    ArchiveMember member;
    if (!is_archive(file->bytes) || !archive_open(relink->worker, file, 0, &archive) ||
        !archive_load_member(relink->worker, &archive, stored->member_offset, 0, &member))
        return give_up(relink, "%s is damaged", file->path);
    participant->archive = file->path;
    participant->path = member.name;
    participant->bytes = member.bytes;
    return true;
}

const InputFile *open_library(Relink *relink, FileId id)
{
    const StoredFile *stored = stored_file(&relink->state, id);
    const MappedFile *file = open_input(relink, stored->input);
    if (!file)
        return NULL;
    if (!relink->libraries[id]) {
        InputFile *library = NEW(relink->arena, InputFile);
        *library = (InputFile){.id = id, .kind = FILE_SHARED, .path = file->path, .bytes = file->bytes};
        if (!shared_open(relink->blank, relink->worker, library, state_text(&relink->state, stored->name))) {
            give_up(relink, "%s is damaged", file->path);
            return NULL;
        }
        relink->libraries[id] = library;
    }
    return relink->libraries[id];
}
