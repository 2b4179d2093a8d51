// .dynsym in a patched output. An entry that only changes is written in place. The GNU hash table wants
// the symbols in the order of its buckets, so when one comes or goes the tables are made again, and the
// dynamic relocations get the new numbers.
#include "elf/relink/relink.h"

#include "elf/synthetic/dynamic_symbols.h"
#include "elf/synthetic/internal.h"

typedef struct {
    Subject *subject;
    DynamicSymbol symbol;
    uint32_t hash;
} Entry;

typedef struct {
    Relink *relink;
    Space *symbols, *versions;
    bool had_versions, has_versions;
    VEC(Entry) entries; // those to write
    bool changes_shape;
} Update;

static const StoredDynamic *stored_dynamic(Relink *relink, uint32_t number)
{
    return state_record(&relink->state, TABLE_DYNAMIC, number);
}

uint32_t dynamic_index(Relink *relink, const Subject *subject)
{
    return subject && subject->dynamic ? stored_dynamic(relink, subject->dynamic)->index : 0;
}

bool has_dynamic_string(Relink *relink, uint64_t offset, const char *text)
{
    const Space *strings = synthetic_space(relink, SYNTHETIC_DYNSTR);
    size_t size = strlen(text) + 1;
    const uint8_t *found = range_fits(offset, size, space_end(strings))
                               ? patch_view(&relink->output, strings->stored.file_offset + offset, size)
                               : NULL;
    return found && memcmp(found, text, size) == 0;
}

uint32_t add_string(Relink *relink, Space *table, const char *text)
{
    size_t size = strlen(text) + 1;
    uint64_t offset = space_take(relink, table, size, 1).offset;
    patch_write(&relink->output, table->stored.file_offset + offset, text, size);
    return (uint32_t)offset;
}

static DynamicSymbol read_entry(const Update *update, uint32_t index)
{
    PatchFile *output = &update->relink->output;
    DynamicSymbol symbol = {.version = VER_NDX_GLOBAL,
                            .is_hashed = index >= update->relink->state.header.first_hashed};
    patch_read(output, update->symbols->stored.file_offset + index * sizeof(ElfSymbol), &symbol.entry,
               sizeof(ElfSymbol));
    if (update->had_versions)
        symbol.version =
            (uint16_t)patch_load(output, update->versions->stored.file_offset + 2 * (uint64_t)index, 2);
    return symbol;
}

static void add_entry(Update *update, Subject *subject)
{
    Relink *relink = update->relink;
    const DynamicSymbols *own = relink->link->tables->dynamic_symbols;
    uint32_t index = dynamic_index(relink, subject);
    DynamicSymbol old = read_entry(update, index);
    Entry entry = {subject, old, stored_dynamic(relink, subject->dynamic)->hash};
    if (subject->is_local) {
        entry.symbol = own->symbols[own->order[own->index_of[subject->id]]];
    } else if (symbol_of(relink, subject)->marks & MARK_IS_LINKERS) {
        entry.symbol.entry.value += subject->address - symbol_of(relink, subject)->address;
    } else {
        entry.symbol.entry = describe_unowned(relink, subject);
        entry.symbol.is_hashed = is_hashed_symbol(subject->binding->flags);
        if (!index || subject->changes_class || subject->changes_version)
            entry.symbol.version = need_version(relink, subject);
    }
    entry.symbol.id = 0;
    entry.symbol.entry.name = old.entry.name;
    if (!index) {
        const char *name = subject_name(relink, subject);
        if (!name) // so nothing uses it
            return;
        entry.symbol.entry.name = add_string(relink, synthetic_space(relink, SYNTHETIC_DYNSTR), name);
        entry.hash = gnu_hash((Bytes){(const uint8_t *)name, strlen(name)});
    }

    update->changes_shape |= !index || old.is_hashed != entry.symbol.is_hashed;
    VEC_PUSH(relink->arena, &update->entries, entry);
}

static void write_in_place(const Update *update)
{
    PatchFile *output = &update->relink->output;
    VEC_EACH (entry, &update->entries) {
        uint64_t index = dynamic_index(update->relink, entry->subject);
        patch_write(output, update->symbols->stored.file_offset + index * sizeof(ElfSymbol),
                    &entry->symbol.entry, sizeof(ElfSymbol));
        if (update->has_versions)
            patch_store(output, update->versions->stored.file_offset + 2 * index, entry->symbol.version, 2);
    }
}

// ---- Making the tables again ----

static void renumber_relocs(Relink *relink, SyntheticKind kind, const uint32_t *new_index, uint64_t old_count)
{
    const StoredOutput *table = &synthetic_space(relink, kind)->stored;
    const ElfReloc *relocs = (const ElfReloc *)patch_view(&relink->output, table->file_offset, table->size);
    for (uint64_t i = 0; relocs && i < table->size / sizeof *relocs; i++) {
        uint32_t index = relocs[i].symbol;
        if (index && index < old_count && new_index[index] != index)
            patch_store(&relink->output, table->file_offset + i * sizeof *relocs + offsetof(ElfReloc, symbol),
                        new_index[index], 4);
    }
}

// Returns a buffer for the section, or null if it has none or would outgrow its reserve.
static uint8_t *renew_table(Relink *relink, SyntheticKind kind, uint64_t size)
{
    bool fits =
        synthetic_is_live(relink->link, kind) && space_resize(relink, synthetic_space(relink, kind), size);
    return fits ? NEW_ARRAY(relink->arena, uint8_t, size) : NULL;
}

static void finish_table(Relink *relink, SyntheticKind kind, const uint8_t *bytes)
{
    const Space *space = synthetic_space(relink, kind);
    patch_write(&relink->output, space->stored.file_offset, bytes, space_end(space));
}

static void write_sysv_table(Relink *relink, const DynamicSymbols *table, uint32_t *words)
{
    const Space *strings = synthetic_space(relink, SYNTHETIC_DYNSTR);
    const char *names =
        (const char *)patch_view(&relink->output, strings->stored.file_offset, space_end(strings));
    uint32_t bucket_count = words[0] = sysv_bucket_count(table), *buckets = words + 2,
             *chains = buckets + bucket_count;
    words[1] = table->count;
    for (uint32_t index = 1; names && index < table->count; index++) {
        uint64_t offset = min_u64(table->symbols[table->order[index]].entry.name, space_end(strings));
        Bytes name = {(const uint8_t *)names + offset, strnlen(names + offset, space_end(strings) - offset)};
        uint32_t *bucket = &buckets[sysv_hash(name) % bucket_count];
        chains[index] = *bucket;
        *bucket = index;
    }
}

static void write_tables(Relink *relink, const DynamicSymbols *table, bool has_versions)
{
    const Link *link = relink->link;
    uint8_t *bytes = renew_table(relink, SYNTHETIC_DYNSYM, table->count * sizeof(ElfSymbol));
    if (bytes) {
        write_dynamic_symbols(link, 0, table->count, bytes);
        finish_table(relink, SYNTHETIC_DYNSYM, bytes);
    }
    bytes = renew_table(relink, SYNTHETIC_VERSYM, has_versions ? 2 * (uint64_t)table->count : 0);
    if (bytes && has_versions) {
        write_symbol_versions(link, bytes);
        finish_table(relink, SYNTHETIC_VERSYM, bytes);
    }
    bytes = renew_table(relink, SYNTHETIC_GNU_HASH, gnu_hash_size(link, table));
    if (bytes) {
        write_gnu_hash(link, bytes);
        finish_table(relink, SYNTHETIC_GNU_HASH, bytes);
    }
    bytes = renew_table(relink, SYNTHETIC_SYSV_HASH, sysv_hash_size(link, table));
    if (bytes) {
        write_sysv_table(relink, table, (uint32_t *)(void *)bytes);
        finish_table(relink, SYNTHETIC_SYSV_HASH, bytes);
    }
}

// Gives the entry to write for each number in the state, which new ones get here.
static const Entry **number_entries(const Update *update)
{
    Relink *relink = update->relink;
    State *state = &relink->state;
    const Entry **by_number =
        NEW_ARRAY(relink->arena, const Entry *, state_count(state, TABLE_DYNAMIC) + update->entries.count);
    uint32_t unused = 1;
    VEC_EACH (entry, &update->entries) {
        while (!entry->subject->dynamic && unused < state_count(state, TABLE_DYNAMIC) &&
               stored_dynamic(relink, unused)->index)
            unused++;
        if (!entry->subject->dynamic)
            entry->subject->dynamic = unused++ < state_count(state, TABLE_DYNAMIC)
                                          ? unused - 1
                                          : state_add(state, TABLE_DYNAMIC, &(StoredDynamic){0});
        by_number[state->fault ? 0 : entry->subject->dynamic] = entry;
    }
    return by_number;
}

// The number of buckets stays as it was, so that most symbols keep their order.
static void renew_tables(const Update *update)
{
    Relink *relink = update->relink;
    State *state = &relink->state;
    const Entry **by_number = number_entries(update);
    uint32_t limit = state_count(state, TABLE_DYNAMIC),
             *numbers = NEW_ARRAY(relink->arena, uint32_t, limit + 1);
    DynamicSymbols *table = relink->link->tables->dynamic_symbols = NEW(relink->arena, DynamicSymbols);
    *table = (DynamicSymbols){.count = 1,
                              .first_hashed = 1,
                              .bucket_count = (uint32_t)max_u64(state->header.bucket_count, 1),
                              .bloom_words = (uint32_t)next_power_of_two(state->header.bloom_words),
                              .symbols = NEW_ARRAY(relink->arena, DynamicSymbol, limit + 1),
                              .hashes = NEW_ARRAY(relink->arena, uint32_t, limit + 1)};
    for (uint32_t number = 1; number < limit; number++) {
        const StoredDynamic *stored = stored_dynamic(relink, number);
        if (!stored->index && !by_number[number])
            continue;
        table->symbols[table->count] =
            by_number[number] ? by_number[number]->symbol : read_entry(update, stored->index);
        table->hashes[table->count] = by_number[number] ? by_number[number]->hash : stored->hash;
        table->first_hashed += !table->symbols[table->count].is_hashed;
        numbers[table->count++] = number;
    }
    order_dynamic_symbols(relink->link);
    uint64_t old_count = update->symbols->stored.size / sizeof(ElfSymbol);
    uint32_t *new_index = NEW_ARRAY(relink->arena, uint32_t, old_count + 1);
    for (uint32_t index = 1; index < table->count; index++) {
        uint32_t position = table->order[index];
        new_index[min_u64(stored_dynamic(relink, numbers[position])->index, old_count)] = index;
        state_put(state, TABLE_DYNAMIC, numbers[position], &(StoredDynamic){index, table->hashes[position]});
    }
    state->header.first_hashed = table->first_hashed;
    renumber_relocs(relink, SYNTHETIC_RELOC_DYN, new_index, old_count);
    renumber_relocs(relink, SYNTHETIC_RELOC_PLT, new_index, old_count);
    write_tables(relink, table, update->has_versions);
}

void update_dynamic_symbols(Relink *relink)
{
    const Link *link = relink->link;
    if (!link->is_dynamic)
        return;
    Update update = {relink, synthetic_space(relink, SYNTHETIC_DYNSYM),
                     synthetic_space(relink, SYNTHETIC_VERSYM)};
    update.had_versions = update.versions->stored.size != 0;
    VEC_EACH (place, &relink->subjects) {
        Subject *subject = *place;
        if (symbol_of(relink, subject)->owner && !subject->is_local)
            continue;
        if (is_dynamic_symbol(link, subject->binding->flags)) {
            add_entry(&update, subject);
        } else if (subject->dynamic) {
            state_put(&relink->state, TABLE_DYNAMIC, subject->dynamic, &(StoredDynamic){0});
            subject->dynamic = 0;
            update.changes_shape = true;
        }
    }
    update.has_versions = write_versions(relink);
    if (update.changes_shape || update.has_versions != update.had_versions)
        renew_tables(&update);
    else
        write_in_place(&update);
    for (SymbolId id = 1; id < link->names.limit; id++)
        link->tables->dynamic_symbols->index_of[id] = dynamic_index(relink, relink->subject_of.items[id]);
}
