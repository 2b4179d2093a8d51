// What has changed on the command line, and in the files that it names.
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

static FileId first_file(Relink *relink, uint32_t input)
{
    BLOB_EACH(FileId, id, &relink->state, stored_input(&relink->state, input)->files)
    return *id;
    return 0;
}

// ---- The command line ----

typedef struct {
    const char *text; // with its prefix
    uint32_t input;   // if it is one object
    // For a new one.
    MappedFile *file;
    ContentHash hash;
} Argument;

typedef VEC(Argument) ArgumentList;

static ArgumentList split_arguments(Relink *relink, Bytes encoded)
{
    ArgumentList list = {0};
    const char *text = arena_text(relink->arena, encoded.data, encoded.size);
    for (const char *end = text + encoded.size; text < end; text += strlen(text) + 1)
        if (strlen(text) >= ARGUMENT_PREFIX)
            VEC_PUSH(relink->arena, &list, (Argument){text});
    return list;
}

static void find_object_arguments(Relink *relink, const ArgumentList *list)
{
    State *state = &relink->state;
    for (uint32_t i = 1; i < state_count(state, TABLE_INPUTS); i++) {
        const StoredInput *input = stored_input(state, i);
        Argument *argument =
            input->path && input->argument < list->count ? &list->items[input->argument] : NULL;
        if (argument && input->role == ROLE_OBJECT &&
            same_text(argument->text + ARGUMENT_PREFIX,
                      state_text(state, stored_path(state, input->path)->name)))
            argument->input = i;
    }
}

static Bytes make_key(Arena *arena, const Argument *argument, const void *detail, size_t size)
{
    TextBuffer key = {0};
    text_append(arena, &key, argument->text, ARGUMENT_PREFIX);
    text_append(arena, &key, detail, size);
    return (Bytes){(const uint8_t *)key.items, key.count};
}

// A hard link or a rename changes only the time of the last change of status. A time of modification in
// whole seconds may have been set to a constant, and says nothing.
static Bytes identity_key(Arena *arena, const Argument *argument, FileIdentity identity)
{
    identity.changed_ns = 0;
    return identity.modified_ns % 1000000000 ? make_key(arena, argument, &identity, sizeof identity)
                                             : (Bytes){0};
}

static bool open_new_object(Relink *relink, const InputArgument *given, Argument *argument)
{
    ElfForm form;
    ElfHeader header;
    MappedFile *file = argument->file = NEW(relink->arena, MappedFile);
    if (given->kind != INPUT_PATH || path_identity(given->name, &file->identity) != 0 ||
        file_open(relink->worker, given->name, file) != 0 || !elf_peek_header(file->bytes, &form, &header) ||
        header.type != ET_REL)
        return give_up(relink, "an input that is not an object was added: %s", given->name);
    return true;
}

static void hash_argument(void *context, Worker *worker, uint32_t index)
{
    (void)worker;
    Argument *argument = ((Argument **)context)[index];
    argument->hash = content_hash(argument->file->bytes.data, argument->file->bytes.size);
}

static void hash_unpaired(Relink *relink, const Pairing *pairing, const ArgumentList *now)
{
    VEC(Argument *) unpaired = {0};
    uint64_t size = 0;
    for (uint32_t i = 0; i < now->count; i++) {
        if (!pairing->partners[i]) {
            VEC_PUSH(relink->arena, &unpaired, &now->items[i]);
            size += now->items[i].file->bytes.size;
        }
    }
    start_threads(relink, size / BYTES_PER_THREAD);
    parallel_for(relink->worker, "hash objects", unpaired.count, hash_argument, (void *)unpaired.items);
}

// rustc gives its objects new names in every build. What is left after the same files and the same
// contents are paired is paired by position, which lets it take over its partner's places.
static void pair_renamed_objects(Relink *relink, Pairing *pairing, const ArgumentList *before,
                                 const ArgumentList *now)
{
    enum { BY_IDENTITY, BY_CONTENTS, BY_POSITION, ROUNDS };
    State *state = &relink->state;
    for (int round = 0; round < ROUNDS; round++) {
        if (round == BY_CONTENTS)
            hash_unpaired(relink, pairing, now);
        for (uint32_t i = 0; i < before->count; i++) {
            const Argument *old = &before->items[i];
            if (pairing->is_taken[i])
                continue;
            pairing->old_keys[i] =
                round == BY_IDENTITY
                    ? identity_key(relink->arena, old,
                                   stored_path(state, stored_input(state, old->input)->path)->identity)
                    : make_key(relink->arena, old, &stored_file(state, first_file(relink, old->input))->hash,
                               round == BY_CONTENTS ? sizeof(ContentHash) : 0);
        }
        for (uint32_t i = 0; i < now->count; i++) {
            Argument *new = &now->items[i];
            if (pairing->partners[i])
                continue;

            pairing->new_keys[i] = round == BY_IDENTITY
                                       ? identity_key(relink->arena, new, new->file->identity)
                                       : make_key(relink->arena, new, &new->hash,
                                                  round == BY_CONTENTS ? sizeof(ContentHash) : 0);
        }
        pair_by_keys(relink->arena, pairing);
    }
}

static void adopt_object(Relink *relink, uint32_t position, uint32_t number, const Argument *argument)
{
    State *state = &relink->state;
    if (!number) {
        uint32_t path = state_add(state, TABLE_PATHS, &(StoredPath){.role = PATH_UNUSED});
        StoredInput input = {.argument = position,
                             .path = path,
                             .role = ROLE_OBJECT,
                             .state = relink->blank->options->inputs.items[position].state};
        number = state_add(state, TABLE_INPUTS, &input);
        FileId id = add_file(relink, number, 0);
        state_put_blob(state, &input.files, &id, sizeof id);
        state_put(state, TABLE_INPUTS, number, &input);
    }
    uint32_t index = stored_input(state, number)->path;
    StoredPath path = *stored_path(state, index);
    path = (StoredPath){path.name, trusted_identity(argument->file->identity, relink->start_time),
                        .role = PATH_INPUT, .input = number};
    state_put_blob(state, &path.name, argument->file->path, strlen(argument->file->path) + 1);
    state_put(state, TABLE_PATHS, index, &path);
    if (state->fault)
        return;
    relink->opened[number] = argument->file;
    if (!is_zero_hash(argument->hash))
        update_file(relink, first_file(relink, number), argument->file->bytes, argument->hash);
}

static void drop_object(Relink *relink, uint32_t number)
{
    State *state = &relink->state;
    remove_file(relink, first_file(relink, number));
    uint32_t index = stored_input(state, number)->path;
    state_put(state, TABLE_PATHS, index, &(StoredPath){stored_path(state, index)->name});
    StoredInput input = *stored_input(state, number);
    input.argument = UINT32_MAX;
    state_put(state, TABLE_INPUTS, number, &input);
}

static void renumber_inputs(Relink *relink, const Pairing *pairing)
{
    State *state = &relink->state;
    uint32_t *positions = NEW_ARRAY(relink->arena, uint32_t, pairing->old_count);
    for (uint32_t i = 0; i < pairing->new_count; i++)
        if (pairing->partners[i])
            positions[pairing->partners[i] - 1] = i;
    for (uint32_t i = 1; i < state_count(state, TABLE_INPUTS); i++) {
        StoredInput input = *stored_input(state, i);
        if (input.argument < pairing->old_count)
            input.argument = positions[input.argument];
        state_put(state, TABLE_INPUTS, i, &input);
    }
}

static bool update_arguments(Relink *relink)
{
    State *state = &relink->state;
    const Options *options = relink->blank->options;
    TextBuffer encoded = encode_arguments(relink->arena, options);
    Bytes stored = state_blob(state, state->header.arguments);
    if (stored.size == encoded.count &&
        (!stored.size || memcmp(stored.data, encoded.items, stored.size) == 0))
        return true;
    ArgumentList before = split_arguments(relink, stored),
                 now = split_arguments(relink, (Bytes){(const uint8_t *)encoded.items, encoded.count});
    find_object_arguments(relink, &before);
    Pairing pairing = pairing_new(relink->arena, before.count, now.count);
    for (uint32_t i = 0; i < before.count; i++)
        pairing.old_keys[i] = (Bytes){(const uint8_t *)before.items[i].text, strlen(before.items[i].text)};
    for (uint32_t i = 0; i < now.count; i++)
        pairing.new_keys[i] = (Bytes){(const uint8_t *)now.items[i].text, strlen(now.items[i].text)};
    if (!pair_by_keys(relink->arena, &pairing))
        return give_up(relink, "the inputs were reordered");
    for (uint32_t i = 0; i < before.count; i++)
        if (!pairing.is_taken[i] && !before.items[i].input)
            return give_up(relink, "an input that is not an object was removed: %s",
                           before.items[i].text + ARGUMENT_PREFIX);
    for (uint32_t i = 0; i < now.count; i++)
        if (!pairing.partners[i] && !open_new_object(relink, &options->inputs.items[i], &now.items[i]))
            return false;
    pair_renamed_objects(relink, &pairing, &before, &now);

    for (uint32_t i = 0; i < before.count; i++)
        if (!pairing.is_taken[i])
            drop_object(relink, before.items[i].input);
    renumber_inputs(relink, &pairing);
    for (uint32_t i = 0; i < now.count; i++)
        if (now.items[i].file)
            adopt_object(relink, i, pairing.partners[i] ? before.items[pairing.partners[i] - 1].input : 0,
                         &now.items[i]);
    state_put_blob(state, &state->header.arguments, encoded.items, encoded.count);
    return still_possible(relink);
}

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

// ---- Paths ----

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
