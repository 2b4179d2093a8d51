#include "elf/read/state.h"

#include "elf/input/inputs.h"
#include "elf/read/names.h"
#include "elf/read/read.h"
#include "elf/relink/state.h"
#include "elf/target.h"

typedef struct {
    Arena *arena;
    State state;
    veld_section *sections; // by index in the state
    VEC(const veld_state_input *) inputs;
    TextList dependencies;
    // Records that shared their lists could claim a vast number of entries.
    uint64_t listed_bytes;
} StateReader;

bool is_link_state(Bytes bytes)
{
    return bytes_start_with(bytes, STATE_MAGIC);
}

static Bytes read_list(StateReader *reader, Blob blob)
{
    if ((reader->listed_bytes += blob.size) <= reader->state.file.size)
        return state_blob(&reader->state, blob);
    reader->state.fault = STATE_IS_DAMAGED;
    return (Bytes){0};
}

static void read_sections(StateReader *reader, veld_file *file)
{
    State *state = &reader->state;
    uint32_t count = state_count(state, TABLE_OUTPUTS);
    const veld_section **list = NEW_ARRAY(reader->arena, const veld_section *, count);
    reader->sections = NEW_ARRAY(reader->arena, veld_section, count);
    for (uint32_t i = 1; i < count; i++) {
        const StoredOutput *output = state_record(state, TABLE_OUTPUTS, i);
        reader->sections[i] =
            (veld_section){.name = state_text(state, output->name),
                           .native_index = i,
                           .native_type = output->type,
                           .type_name = elf_section_type_name((uint16_t)file->native_machine, output->type),
                           .flags = elf_section_flags(output->flags),
                           .native_flags = output->flags,
                           .address = output->address,
                           .size = output->size,
                           .file_offset = output->file_offset,
                           .alignment = output->alignment,
                           .capacity = output->capacity};
        list[file->section_count++] = &reader->sections[i];
    }
    file->sections = list;
}

static void read_contributions(StateReader *reader, const StoredFile *stored, veld_state_input *input)
{
    Bytes bytes = read_list(reader, stored->ranges);
    const Range *ranges = (const void *)bytes.data;
    size_t count = bytes.size / sizeof(Range);
    const veld_contribution **list = NEW_ARRAY(reader->arena, const veld_contribution *, count);
    for (size_t i = 0; i < count; i++) {
        if (!ranges[i].output || ranges[i].output >= state_count(&reader->state, TABLE_OUTPUTS)) {
            reader->state.fault = STATE_IS_DAMAGED;
            return;
        }
        veld_contribution *contribution = NEW(reader->arena, veld_contribution);
        *contribution =
            (veld_contribution){&reader->sections[ranges[i].output], ranges[i].offset, ranges[i].size};
        list[i] = contribution;
    }
    input->contributions = list;
    input->contribution_count = count;
}

static void read_input(StateReader *reader, const StoredInput *from)
{
    State *state = &reader->state;
    const StoredPath *path = stored_path(state, from->path);
    Bytes ids = read_list(reader, from->files);
    for (size_t at = 0; at + sizeof(FileId) <= ids.size; at += sizeof(FileId)) {
        const StoredFile *stored =
            stored_file(state, (FileId)load_uint(ids.data + at, 4, HOST_IS_BIG_ENDIAN));
        if (from->role == ROLE_LIBRARY && (stored->marks & FILE_IS_NAMED))
            VEC_PUSH(reader->arena, &reader->dependencies, state_text(state, stored->name));
        if (from->role == ROLE_LIBRARY || !(stored->marks & FILE_IS_LINKED))
            continue;
        veld_state_input *input = NEW(reader->arena, veld_state_input);
        *input =
            (veld_state_input){.path = state_text(state, path->name),
                               .member = from->role == ROLE_ARCHIVE ? state_text(state, stored->name) : NULL,
                               .size = stored->size,
                               .modified_ns = path->identity.modified_ns};
        memcpy(input->hash, stored->hash.bytes, sizeof input->hash);
        read_contributions(reader, stored, input);
        VEC_PUSH(reader->arena, &reader->inputs, input);
    }
}

const char *elf_read_state(Arena *arena, veld_file *file)
{
    StateReader reader = {arena, {.file = {(uint8_t *)file->data, file->size}}};
    State *state = &reader.state;
    // The records are used where they lie.
    if ((uintptr_t)file->data % 8)
        state->file.bytes = memcpy(arena_alloc(arena, file->size, 8), file->data, file->size);
    const char *fault = state_read_header(state);
    if (fault)
        return fault;
    const Target *target = target_by_emulation(state_text(state, state->header.emulation));
    if (!target)
        return STATE_IS_DAMAGED;
    file->architecture = elf_architecture_name(target->machine, target->form);
    file->native_machine = target->machine;
    file->address_bits = 8 * elf_word_size(target->form);
    file->is_big_endian = target->form.big_endian;
    read_sections(&reader, file);
    for (uint32_t i = 1; i < state_count(state, TABLE_INPUTS); i++)
        read_input(&reader, stored_input(state, i));
    file->dependencies = reader.dependencies.items;
    file->dependency_count = reader.dependencies.count;

    veld_state *described = NEW(arena, veld_state);
    *described = (veld_state){state->header.output.size, state->header.output.modified_ns,
                              reader.inputs.items, reader.inputs.count};
    file->state = described;
    file->kind = VELD_FILE_STATE;
    return state->fault;
}
