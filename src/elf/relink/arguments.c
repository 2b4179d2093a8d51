// Which objects have come to the command line, left it, or got other names.
#include "elf/relink/relink.h"

#include "base/pool.h"
#include "elf/input/elf_file.h"
#include "elf/input/inputs.h"
#include "elf/relink/paths.h"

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
    return identity.modified_ns % NANOSECONDS ? make_key(arena, argument, &identity, sizeof identity)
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

bool update_arguments(Relink *relink)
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
