// Which of the files that the last link read, or looked for, have changed.
#include "elf/relink/relink.h"

#include "base/pool.h"
#include "elf/input/elf_file.h"
#include "elf/input/inputs.h"
#include "elf/input/shared.h"
#include "elf/relink/paths.h"

#include <dirent.h>
#include <errno.h>

// Threads that are running share the stats. Starting them for that measured slower, even for 5,000 files.
#define PATHS_PER_TASK 128

// ---- Files ----

void update_file(Relink *relink, FileId id, Bytes bytes, ContentHash hash)
{
    StoredFile file = *stored_file(&relink->state, id);
    if (same_hash(file.hash, hash))
        return;
    if (file.marks & FILE_IS_LINKED || !(file.marks & FILE_IS_LAZY))
        note_change(relink, file.size ? "changed" : "added", stored_file_name(relink, id));
    join(relink, id);
    file.hash = hash;
    file.size = bytes.size;
    file.marks |= file.marks & FILE_IS_LAZY ? 0 : FILE_IS_LINKED;
    state_put(&relink->state, TABLE_FILES, id, &file);
}

FileId add_file(Relink *relink, uint32_t input, uint32_t rank)
{
    const StoredInput *stored = stored_input(&relink->state, input);
    uint32_t marks = input_is_lazy(stored->role, stored->state) ? FILE_IS_LAZY : 0;
    return state_add(&relink->state, TABLE_FILES,
                     &(StoredFile){.input = input, .rank = rank, .marks = marks});
}

void remove_file(Relink *relink, FileId id)
{
    if (file_is_linked(relink, id))
        note_change(relink, "removed", stored_file_name(relink, id));
    join(relink, id)->is_gone = true;
    set_file_marks(relink, id, 0, FILE_IS_LINKED);
}

FileId first_file(Relink *relink, uint32_t input)
{
    BLOB_EACH(FileId, id, &relink->state, stored_input(&relink->state, input)->files)
    return *id;
    return 0;
}

// ---- Paths ----

static bool folder_has_files(const char *path)
{
    DIR *folder = opendir(path);
    bool found = false;
    for (const struct dirent *entry; folder && !found && (entry = readdir(folder));)
        found = entry->d_name[0] != '.';
    if (folder)
        closedir(folder);
    return found;
}

// The fingerprint leaves out a directory that rustc renames. No search can end in it while it is empty.
static bool check_library_paths(Relink *relink)
{
    Bytes stored = state_blob(&relink->state, relink->state.header.library_paths);
    const char *old = arena_text(relink->arena, stored.data, stored.size), *end = old + stored.size;
    VEC_EACH (path, &relink->blank->options->library_paths) {
        if (old >= end || (!same_text(old, *path) && folder_has_files(*path)))
            return give_up(relink, "an option changed: -L%s", *path);
        old += strlen(old) + 1;
    }
    return true;
}

static bool is_open(const Relink *relink, uint32_t input)
{
    return input < state_count(&relink->state, TABLE_INPUTS) && relink->opened[input];
}

static bool has_same_interface(Relink *relink, const StoredPath *path, const MappedFile *file)
{
    ElfForm form;
    ElfHeader header;
    if (!elf_peek_header(file->bytes, &form, &header) || header.type != ET_DYN)
        return false;
    InputFile library = {
        .id = first_file(relink, path->input), .kind = FILE_SHARED, .path = file->path, .bytes = file->bytes};
    const char *soname = path->input
                             ? state_text(&relink->state, stored_file(&relink->state, library.id)->name)
                             : path_base_name(file->path);
    return shared_open(relink->blank, relink->worker, &library, soname) &&
           same_hash(path->hash, hash_interface(relink->blank, relink->arena, &library)) &&
           (!path->input || copies_suit(relink, &library));
}

static void examine_path(Relink *relink, const StoredPath *path, const char *name)
{
    if (path->role == PATH_INPUT) {
        if (is_open(relink, path->input))
            return;
        const MappedFile *file = open_input(relink, path->input);
        if (file && stored_input(&relink->state, path->input)->role == ROLE_ARCHIVE)
            update_archive(relink, path->input);
        else if (file)
            update_file(relink, first_file(relink, path->input), file->bytes,
                        content_hash(file->bytes.data, file->bytes.size));
        return;
    }
    MappedFile file;
    if (file_open(relink->worker, name, &file) != 0)
        give_up(relink, "%s cannot be read", name);
    else if (path->role == PATH_LIBRARY && !has_same_interface(relink, path, &file))
        give_up(relink, "the interface of the shared library %s changed", name);
    else if (path->role == PATH_FIXED &&
             !same_hash(path->hash, content_hash(file.bytes.data, file.bytes.size)))
        give_up(relink, "%s changed", name);
}

typedef struct {
    uint32_t path;
    int error;
    FileIdentity identity;
} Suspect;

typedef VEC(Suspect) SuspectList;

typedef struct {
    Relink *relink;
    SuspectList *suspects; // by task
} Survey;

// An object with a new name has been looked at already.
static void survey_paths(void *context, Worker *worker, uint32_t task)
{
    const Survey *survey = context;
    State *state = &survey->relink->state;
    uint32_t end = (uint32_t)min_u64(state_count(state, TABLE_PATHS), (uint64_t)(task + 1) * PATHS_PER_TASK);
    for (uint32_t i = task * PATHS_PER_TASK; i < end; i++) {
        const StoredPath *path = stored_path(state, i);
        if (path->role == PATH_UNUSED || (path->role == PATH_INPUT && is_open(survey->relink, path->input)))
            continue;
        Suspect found = {i};
        found.error = path_identity(state_text(state, path->name), &found.identity);
        bool is_absent = found.error == ENOENT || found.error == ENOTDIR || found.error == EISDIR;
        if (path->role == PATH_ABSENT ? !is_absent
                                      : found.error || !same_identity(path->identity, found.identity))
            VEC_PUSH(&worker->arena, &survey->suspects[task], found);
    }
}

static void check_suspect(Relink *relink, const Suspect *suspect)
{
    StoredPath path = *stored_path(&relink->state, suspect->path);
    const char *stored = state_text(&relink->state, path.name),
               *name = arena_text(relink->arena, stored, strlen(stored));
    if (path.role == PATH_ABSENT)
        give_up(relink, "the search for libraries now finds %s", name);
    else if (suspect->error)
        give_up(relink, "%s cannot be read", name);
    else
        examine_path(relink, &path, name);
    path.identity = trusted_identity(suspect->identity, relink->start_time);
    state_put(&relink->state, TABLE_PATHS, suspect->path, &path);
}

static bool check_paths(Relink *relink)
{
    uint32_t count = state_count(&relink->state, TABLE_PATHS), tasks = count / PATHS_PER_TASK + 1;
    Survey survey = {relink, NEW_ARRAY(relink->arena, SuspectList, tasks)};

    parallel_for(relink->worker, "survey paths", tasks, survey_paths, &survey);
    for (uint32_t task = 0; task < tasks; task++)
        VEC_EACH (suspect, &survey.suspects[task])
            if (!relink->reason)
                check_suspect(relink, suspect);
    return still_possible(relink);
}

bool find_changes(Relink *relink)
{
    const Options *options = relink->blank->options;
    const StateHeader *header = &relink->state.header;
    uint64_t lists_hash;
    if (header->fingerprint != options_fingerprint(options))
        return give_up(relink, "an option changed");
    if (!hash_lists(relink->worker, options, &lists_hash) || lists_hash != header->lists_hash)
        return give_up(relink, "a version script or symbol list changed");
    relink->by_file = NEW_ARRAY(relink->arena, Participant *, header->tables[TABLE_FILES].capacity);
    relink->libraries = NEW_ARRAY(relink->arena, InputFile *, header->tables[TABLE_FILES].capacity);
    relink->opened = NEW_ARRAY(relink->arena, const MappedFile *, header->tables[TABLE_INPUTS].capacity);
    return check_library_paths(relink) && update_arguments(relink) && check_paths(relink);
}
