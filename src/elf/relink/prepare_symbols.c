// The state's symbols, their mentions, and where the output lists them.
#include "elf/relink/prepare.h"

#include "base/pool.h"
#include "elf/input/inputs.h"
#include "elf/relink/symbol_facts.h"
#include "elf/resolve/claims.h"
#include "elf/resolve/resolve.h"
#include "elf/resolve/symbols.h"
#include "elf/synthetic/dynamic_symbols.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/symbol_table.h"

#define SYMBOLS_PER_TASK 4096
#define LOOK_AHEAD 8

typedef struct {
    Builder *builder;
    const Link *link;
    StoredSymbol *symbols;
    uint32_t *first_mention; // by FileId
} Job;

static StoredSymbol describe_symbol(const Link *link, SymbolId id)
{
    const Symbol *symbol = link_symbol(link, id);
    const Binding *binding = &link->bindings[id];
    uint64_t claim = RELAXED(symbol->definition);
    uint32_t flags = RELAXED(binding->flags), facts = RELAXED(symbol->facts);
    Strength strength = claim_strength(claim);
    StoredSymbol stored = {hash_name(symbol->name, symbol->length), .facts = facts & STORED_FACTS,
                           .slots = binding->slots};
    if (strength > STRENGTH_SHARED && strength < STRENGTH_LINKER) {
        stored.owner = stored_id(claim_file(claim));
        stored.strength = (uint8_t)strength;
    } else if (strength == STRENGTH_NONE && claim) {
        stored.type = (uint8_t)elf_symbol_type(&link->files[claim_file(claim)]->symbols[claim_index(claim)]);
    }
    if ((flags & IS_DISCARDED) && link->defining_sections[id] &&
        RELAXED(link->defining_sections[id]->state) == SECTION_UNREACHED) {
        flags ^= IS_DISCARDED | IS_DEFINED;
        stored.marks |= MARK_IS_DEAD;
    }
    stored.flags = flags & STORED_FLAGS;
    if (flags & IS_DEFINED)
        stored.address =
            binding->slots ? link->slots->symbols.items[binding->slots].resolver : binding->address;
    stored.group_owner = RELAXED(symbol->group) ? stored_id(~RELAXED(symbol->group)) : 0;
    stored.provider = RELAXED(symbol->provider) ? stored_id(~RELAXED(symbol->provider)) : 0;
    stored.marks |= (strength == STRENGTH_LINKER ? MARK_IS_LINKERS : 0) |
                    (facts & FACT_LOST_DEFINITION ? MARK_IS_FRAGILE : 0) |
                    (uses_library(link, facts, flags) ? MARK_USES_LIBRARY : 0);
    return stored;
}

static void describe_symbols(void *context, Worker *worker, uint32_t task)
{
    (void)worker;
    const Job *job = context;
    const Link *link = job->link;
    uint32_t *index = job->builder->tables[TABLE_SYMBOL_INDEX];
    uint64_t mask = job->builder->header.tables[TABLE_SYMBOL_INDEX].count - 1;
    SymbolId first = task * SYMBOLS_PER_TASK,
             end = (SymbolId)min_u64(first + SYMBOLS_PER_TASK, RELAXED(link->names.limit));
    for (SymbolId id = first; id < end; id++) {
        if (id + LOOK_AHEAD < end)
            __builtin_prefetch(link_symbol(link, id + LOOK_AHEAD)->name);
        if (id && link_symbol(link, id)->name)
            job->symbols[id] = describe_symbol(link, id);
    }
    for (SymbolId id = first; id < end; id++) {
        if (id + LOOK_AHEAD < end)
            __builtin_prefetch(&index[name_probe(job->symbols[id + LOOK_AHEAD].name) & mask]);
        for (uint64_t probe = name_probe(job->symbols[id].name); id && link_symbol(link, id)->name; probe++) {
            uint32_t empty = 0;
            if (__atomic_compare_exchange_n(&index[probe & mask], &empty, id, false, __ATOMIC_RELAXED,
                                            __ATOMIC_RELAXED))
                break;
        }
    }
}

static void chain_mentions(void *context, Worker *worker, uint32_t id)
{
    (void)worker;
    const Job *job = context;
    const Link *link = job->link;
    const FileRecord *record = &job->builder->records[id];
    const InputFile *file = link->files[id];
    bool is_eager =
        file && file->kind == FILE_OBJECT && !input_is_lazy(link->inputs->by_file[id]->role, file->state);
    for (uint32_t i = 0; i < record->mentions.count; i++) {
        const FileMention *mention = &record->mentions.items[i];
        if (i + LOOK_AHEAD < record->mentions.count)
            __builtin_prefetch(&job->symbols[mention[LOOK_AHEAD].symbol].reach_count, 1);
        StoredSymbol *symbol = &job->symbols[mention->symbol];
        uint32_t number = job->first_mention[id] + i;
        ((Mention *)job->builder->tables[TABLE_MENTIONS])[number] = (Mention){
            mention->symbol,     __atomic_exchange_n(&symbol->first_mention, number, __ATOMIC_RELAXED),
            stored_id(id),       mention->flags,
            mention->first_site, mention->site_count};
        if (mention->flags & MENTION_REACHES)
            __atomic_fetch_add(&symbol->reach_count, 1, __ATOMIC_RELAXED);
        uint8_t marks = is_eager ? eager_marks(mention->flags) : 0;
        if (file && file->has_versioned_names && file->first_global + i < file->symbol_count &&
            strchr(file_symbol_name(file, file->first_global + i), '@'))
            marks |= MARK_IS_FRAGILE;
        if (marks & ~__atomic_load_n(&symbol->marks, __ATOMIC_RELAXED))
            __atomic_fetch_or(&symbol->marks, marks, __ATOMIC_RELAXED);
    }
}

// Follows the order in which a file writes its shares of .symtab.
static void note_listed_symbols(void *context, Worker *worker, uint32_t position)
{
    (void)worker;
    const Job *job = context;
    const InputFile *file = job->link->tables->files.items[position];
    uint32_t *listed = job->builder->tables[TABLE_LISTED];
    uint32_t next_local = 1 + (uint32_t)file->tally->start[SHARE_LOCAL_SYMBOLS] + file->tally->made.count +
                          file->tally->local_count;
    uint32_t next_global =
        job->builder->header.first_global + (uint32_t)file->tally->start[SHARE_GLOBAL_SYMBOLS];
    for (const OwnedSymbol *owned = file->owned; owned && owned < file->owned + file->owned_count; owned++) {
        Share share = global_symbol_share(job->link, RELAXED(job->link->bindings[owned->id].flags));
        if (share == SHARE_GLOBAL_SYMBOLS) {
            listed[next_global] = owned->id;
            job->symbols[owned->id].listed = next_global++;
        } else if (share == SHARE_LOCAL_SYMBOLS && file->kind == FILE_INTERNAL) {
            job->symbols[owned->id].listed = next_local++;
        }
    }
}

static void describe_listing(Job *job)
{
    const Link *link = job->link;
    StateHeader *header = &job->builder->header;
    VEC_EACH (output, &link->outputs) {
        if ((*output)->type != SHT_SYMTAB)
            continue;
        header->symbol_table = (*output)->index;
        header->symbol_names = (*output)->link;
        header->first_global = (*output)->info;
        uint64_t capacity = (*output)->size + link->room_after(link, *output, (*output)->size);
        builder_table(job->builder, TABLE_LISTED, capacity / sizeof(ElfSymbol), 0);
        parallel_for(link->worker, "record listing", link->tables->files.count, note_listed_symbols, job);
    }
}

static void describe_imports(const Job *job)
{
    const Link *link = job->link;
    StoredFile *files = job->builder->tables[TABLE_FILES];
    VEC_EACH (place, &link->libraries) {
        const InputFile *library = *place;
        for (uint32_t i = library->first_global; i < library->symbol_count; i++) {
            SymbolId id = file_global(library, i);
            StoredSymbol *symbol = &job->symbols[id];
            bool is_chosen = RELAXED(link_symbol(link, id)->definition) ==
                             definition_claim(STRENGTH_SHARED, library->id, i);
            if (symbol->library || !(is_chosen || library_symbol_is_default(link, library, i)))
                continue;
            symbol->library = stored_id(library->id);
            symbol->library_index = i;
            symbol->type = (uint8_t)elf_symbol_type(&library->symbols[i]);
            files[symbol->library].users += (symbol->marks & MARK_USES_LIBRARY) != 0;
        }
    }
}

static void describe_dynamic_symbols(const Job *job)
{
    const DynamicSymbols *table = job->link->tables->dynamic_symbols;
    StateHeader *header = &job->builder->header;
    if (!table)
        return;
    StoredDynamic *records =
        builder_table(job->builder, TABLE_DYNAMIC, table->count, spare_records(table->count));
    for (uint32_t index = 1; index < table->count; index++) {
        uint32_t position = table->order[index];
        records[position] = (StoredDynamic){index, table->hashes[position]};
        job->symbols[table->symbols[position].id].dynamic = position;
    }
    header->first_hashed = table->first_hashed;
    header->bucket_count = table->bucket_count;
    header->bloom_words = table->bloom_words;
    header->defined_versions = table->defined_versions;
}

// The slots of local symbols are ranges of their files instead.
static void describe_slots(const Job *job)
{
    const Link *link = job->link;
    const SlotTable *table = link->slots;
    StoredSlots *records =
        builder_table(job->builder, TABLE_SLOTS, table->symbols.count, spare_records(table->symbols.count));
    for (uint32_t i = 1; i < table->symbols.count; i++) {
        const Slots *slots = &table->symbols.items[i];
        uint32_t needs = RELAXED(slots->binding->flags) & NEEDS_SLOTS;
        records[i] = (StoredSlots){
            needs,           slots->got, slots->tls_offset, slots->tls_pair, slots->tls_descriptor,
            slots->plt_kind, slots->plt, slots->got_plt};
        if (needs & NEEDS_COPY) {
            records[i].copy_address = slots->binding->address;
            records[i].copy_size = slots->file->symbols[slots->index].size;
            records[i].copy_output = synthetic_output_index(link, slots->copy_section);
            records[i].copy_info = slots->file->symbols[slots->index].info;
        }
    }
}

static void store_mention_lists(const Job *job)
{
    Builder *builder = job->builder;
    const Link *link = job->link;
    uint64_t size = 0;
    for (FileId id = 0; id < link->file_count; id++)
        size += align_up(builder->records[id].mentions.count * sizeof(uint32_t), 8) +
                builder->records[id].sites.count * sizeof(Site);
    VEC_RESERVE(link->arena, &builder->heap, min_u64(size + size / 8 + MIB, INT32_MAX));
    IndexList numbers = {0};
    for (FileId id = 0; id < link->file_count; id++) {
        const FileRecord *record = &builder->records[id];
        StoredFile *file = (StoredFile *)builder->tables[TABLE_FILES] + stored_id(id);
        VEC_RESERVE(link->arena, &numbers, record->mentions.count);
        for (uint32_t i = 0; i < record->mentions.count; i++)
            numbers.items[i] = job->first_mention[id] + i;
        file->mentions = builder_blob(builder, numbers.items, record->mentions.count * sizeof(uint32_t));
        file->sites = builder_blob(builder, record->sites.items, record->sites.count * sizeof(Site));
    }
}

void prepare_symbols(Builder *builder)
{
    Link *link = builder->link;
    uint32_t count = link->names.limit;
    uint64_t capacity = count + spare_records(count), mentions = 1;
    Job job = {builder, link, builder_table(builder, TABLE_SYMBOLS, count, capacity - count),
               NEW_ARRAY(link->arena, uint32_t, link->file_count)};
    for (FileId id = 0; id < link->file_count; id++) {
        job.first_mention[id] = (uint32_t)mentions;
        mentions += builder->records[id].mentions.count;
    }
    if (mentions > INT32_MAX) {
        builder->obstacle = "the state would be too large";
        return;
    }
    builder_table(builder, TABLE_SYMBOL_INDEX, next_power_of_two(capacity + capacity / 4), 0);
    builder_table(builder, TABLE_MENTIONS, mentions, 4 * spare_records(mentions / 4));
    parallel_for(link->worker, "record symbols", count / SYMBOLS_PER_TASK + 1, describe_symbols, &job);
    parallel_for(link->worker, "record mentions", link->file_count, chain_mentions, &job);
    VEC_EACH (id, &link->resolver->kept)
        job.symbols[*id].marks |= MARK_IS_ROOT;
    describe_listing(&job);
    describe_imports(&job);
    describe_dynamic_symbols(&job);
    describe_slots(&job);
    store_mention_lists(&job);
}
