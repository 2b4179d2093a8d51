#include "elf/relink/state.h"

#include "base/hash.h"
#include "base/identity.h"
#include "base/output_file.h"
#include "base/version.h"

#include <errno.h>
#include <sys/stat.h>

static const union {
    StoredPath path;
    StoredFile file;
    StoredOutput output;
    uint8_t bytes[256];
} empty_record;

size_t state_record_size(StateTable table)
{
    static const uint8_t sizes[TABLE_COUNT] = {
        [TABLE_PATHS] = sizeof(StoredPath),
        [TABLE_INPUTS] = sizeof(StoredInput),
        [TABLE_FILES] = sizeof(StoredFile),
        [TABLE_SYMBOLS] = sizeof(StoredSymbol),
        [TABLE_SYMBOL_INDEX] = sizeof(uint32_t),
        [TABLE_MENTIONS] = sizeof(Mention),
        [TABLE_PIECES] = sizeof(StoredPiece),
        [TABLE_OUTPUTS] = sizeof(StoredOutput),
        [TABLE_SYNTHETICS] = sizeof(StoredSynthetic),
        [TABLE_SLOTS] = sizeof(StoredSlots),
        [TABLE_GOT_RELOCS] = sizeof(uint64_t),
        [TABLE_LISTED] = sizeof(uint32_t),
        [TABLE_DYNAMIC] = sizeof(StoredDynamic),
        [TABLE_LAG] = 1,
        [TABLE_HEAP] = 1,
    };
    return sizes[table];
}

ContentHash hash_name(const void *name, size_t size)
{
    XXH128_hash_t value = XXH3_128bits(name, size);
    ContentHash hash;
    memcpy(&hash, &value, sizeof hash);
    return hash;
}

// ---- The header ----

StateHeader state_new_header(void)
{
    StateHeader header = {.version = STATE_VERSION, .linker_version = VELD_VERSION};
    memcpy(header.magic, STATE_MAGIC, sizeof header.magic);
    return header;
}

static uint64_t header_checksum(const StateHeader *header)
{
    size_t start = offsetof(StateHeader, fingerprint);
    return XXH3_64bits((const uint8_t *)header + start, sizeof *header - start);
}

static bool tables_are_sound(const State *state)
{
    const TableExtent *tables = state->header.tables;
    for (StateTable table = 0; table < TABLE_COUNT; table++)
        if (tables[table].offset % 8 || tables[table].count > tables[table].capacity ||
            tables[table].capacity > UINT32_MAX ||
            !range_fits(tables[table].offset, tables[table].capacity * state_record_size(table),
                        state->file.size))
            return false;
    return is_power_of_two(tables[TABLE_SYMBOL_INDEX].count) && is_power_of_two(tables[TABLE_PIECES].count) &&
           tables[TABLE_OUTPUTS].count && tables[TABLE_SYNTHETICS].count == SYNTHETIC_COUNT &&
           tables[TABLE_FILES].capacity < MAX_FILES;
}

const char *state_read_header(State *state)
{
    const StateHeader ours = state_new_header(), *header = &state->header;
    patch_read(&state->file, 0, &state->header, sizeof state->header);
    if (memcmp(header->magic, ours.magic, sizeof ours.magic) != 0)
        return STATE_IS_DAMAGED;
    if (header->version != ours.version ||
        memcmp(header->linker_version, ours.linker_version, sizeof ours.linker_version) != 0)
        return "the state is from another version of veld";
    if (!header->is_whole)
        return "the link before was interrupted";
    if (header->checksum != header_checksum(header) || !tables_are_sound(state))
        return STATE_IS_DAMAGED;
    return NULL;
}

const char *state_open(Worker *worker, State *state, int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !status.st_size)
        return "there is no state yet";
    if ((uint64_t)status.st_size < STATE_HEADER_SIZE ||
        patch_open(worker, &state->file, descriptor, (uint64_t)status.st_size) != 0)
        return STATE_IS_DAMAGED;
    const char *fault = state_read_header(state);
    if (fault)
        return fault;
    // Reading it all would cost more than a relink, so a write by anyone else is told from its time.
    if (file_identity(&status).modified_ns != state->header.output.modified_ns)
        return STATE_IS_DAMAGED ", or was changed by something else";
    return NULL;
}

int state_unseal(int descriptor)
{
    StateHeader header = state_new_header();
    return write_fully(descriptor, 0, &header, offsetof(StateHeader, checksum));
}

int state_seal(int descriptor, StateHeader *header)
{
    header->is_whole = true;
    header->checksum = header_checksum(header);
    int error = write_fully(descriptor, 0, header, sizeof *header);
    uint64_t time = header->output.modified_ns;
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT},
                                {(time_t)(time / NANOSECONDS), (long)(time % NANOSECONDS)}};
    return error ? error : futimens(descriptor, times) == 0 ? 0 : errno;
}

// ---- Records ----

static uint64_t record_offset(const State *state, StateTable table, uint64_t index)
{
    return state->header.tables[table].offset + index * state_record_size(table);
}

const void *state_record(State *state, StateTable table, uint64_t index)
{
    if (LIKELY(index < state->header.tables[table].count))
        return state->file.bytes + record_offset(state, table, index);
    state->fault = STATE_IS_DAMAGED;
    return &empty_record;
}

void state_put(State *state, StateTable table, uint64_t index, const void *record)
{
    if (index < state->header.tables[table].count)
        patch_write(&state->file, record_offset(state, table, index), record, state_record_size(table));
    else
        state->fault = STATE_IS_DAMAGED;
}

uint32_t state_add(State *state, StateTable table, const void *record)
{
    TableExtent *extent = &state->header.tables[table];
    if (extent->count == extent->capacity) {
        state->fault = STATE_IS_FULL;
        return 0;
    }
    uint32_t index = (uint32_t)extent->count++;
    state_put(state, table, index, record);
    return index;
}

Bytes state_blob(State *state, Blob blob)
{
    const TableExtent *heap = &state->header.tables[TABLE_HEAP];
    if (LIKELY(blob.offset % 8 == 0 && range_fits(blob.offset, blob.size, heap->count)))
        return (Bytes){state->file.bytes + heap->offset + blob.offset, blob.size};
    state->fault = STATE_IS_DAMAGED;
    return (Bytes){empty_record.bytes, 0};
}

const char *state_text(State *state, Blob blob)
{
    Bytes text = state_blob(state, blob);
    return text.size && !text.data[text.size - 1] ? (const char *)text.data : "";
}

void state_put_blob(State *state, Blob *blob, const void *bytes, size_t size)
{
    TableExtent *heap = &state->header.tables[TABLE_HEAP];
    if (size > blob->capacity || !range_fits(blob->offset, blob->capacity, heap->count)) {
        // What has grown once will grow again.
        uint64_t capacity = align_up(size + size / 2, 8);
        if (capacity > heap->capacity - heap->count) {
            state->fault = STATE_IS_FULL;
            return;
        }
        *blob = (Blob){heap->count, 0, (uint32_t)capacity};
        heap->count += capacity;
    }
    blob->size = (uint32_t)size;
    patch_write(&state->file, heap->offset + blob->offset, bytes, size);
}

// ---- Symbols ----

uint32_t state_intern(State *state, ContentHash name)
{
    uint64_t size = state_count(state, TABLE_SYMBOL_INDEX);
    for (uint64_t step = 0; step < size; step++) {
        uint64_t slot = (name_probe(name) + step) & (size - 1);
        uint32_t number = *(const uint32_t *)state_record(state, TABLE_SYMBOL_INDEX, slot);
        if (!number) {
            number = state_add(state, TABLE_SYMBOLS, &(StoredSymbol){name});
            state_put(state, TABLE_SYMBOL_INDEX, slot, &number);
            return number;
        }
        if (same_hash(stored_symbol(state, number)->name, name))
            return number;
    }
    state->fault = STATE_IS_DAMAGED;
    return 0;
}

bool next_mention(State *state, MentionWalk *walk)
{
    while (walk->next && walk->steps++ < state_count(state, TABLE_MENTIONS)) {
        walk->mention = stored_mention(state, walk->next);
        walk->next = walk->mention->next;
        if (walk->mention->file)
            return true;
    }
    if (walk->next)
        state->fault = STATE_IS_DAMAGED;
    return false;
}
