// The state's output sections: who has which part of each, and where the merged pieces are.
#include "elf/relink/prepare.h"

#include "base/pool.h"
#include "elf/relink/pieces.h"
#include "elf/relink/room.h"
#include "elf/relink/symbol_facts.h"
#include "elf/select/merge.h"
#include "elf/select/scan.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/tally.h"

#define PIECE_BATCH 16

typedef struct {
    FileId file;
    uint64_t start, end;
} Stretch;

typedef VEC(Stretch) StretchList;

typedef struct {
    Builder *builder;
    StoredOutput *outputs;
    StretchList *stretches; // by output
} Job;

static uint64_t synthetic_offset(const Link *link, SyntheticKind kind)
{
    return section_file_offset(link, link_synthetic(link, kind));
}

// ---- Dynamic relocations ----

// The order is that in which the writer puts them.
static uint64_t got_relocs_offset(const Link *link, GotRelocGroup group)
{
    const Tables *tables = link->tables;
    if (group >= GOT_RELOCS_LAZY)
        return synthetic_offset(link, link->is_dynamic ? SYNTHETIC_RELOC_PLT : SYNTHETIC_RELOC_IPLT) +
               (group == GOT_RELOCS_LAZY ? 0 : tables->got_relocs[GOT_RELOCS_LAZY]) * sizeof(ElfReloc);
    uint64_t before = group == GOT_RELOCS_RELATIVE
                          ? 0
                          : tables->got_relocs[GOT_RELOCS_RELATIVE] + tables->total[SHARE_RELATIVE_RELOCS];
    return synthetic_offset(link, SYNTHETIC_RELOC_DYN) + before * sizeof(ElfReloc);
}

uint64_t dynamic_relocs_offset(const Link *link, const InputFile *file, bool symbolic)
{
    GotRelocGroup group = symbolic ? GOT_RELOCS_SYMBOLIC : GOT_RELOCS_RELATIVE;
    uint64_t before = link->tables->got_relocs[group] +
                      file->tally->start[symbolic ? SHARE_SYMBOLIC_RELOCS : SHARE_RELATIVE_RELOCS];
    return got_relocs_offset(link, group) + before * sizeof(ElfReloc);
}

typedef struct {
    const Builder *builder;
    uint64_t next[GOT_RELOCS_GROUPS];
} GotRelocCursor;

static void note_got_reloc(void *context, const GotWord *word)
{
    GotRelocCursor *cursor = context;
    const Builder *builder = cursor->builder;
    if (!word->type)
        return;
    if (word->section == SYNTHETIC_GOT || word->section == SYNTHETIC_GOT_PLT) {
        uint64_t address = synthetic_address(builder->link, word->section) + word->offset;
        ((uint64_t *)
             builder->tables[TABLE_GOT_RELOCS])[(address - builder->header.got_start) / sizeof(uint64_t)] =
            cursor->next[word->group];
    }
    cursor->next[word->group] += sizeof(ElfReloc);
}

static void describe_got(const Job *job)
{
    Builder *builder = job->builder;
    const Link *link = builder->link;
    const StoredOutput *got = &job->outputs[synthetic_output_index(link, SYNTHETIC_GOT)];
    const StoredOutput *got_plt = &job->outputs[synthetic_output_index(link, SYNTHETIC_GOT_PLT)];
    builder->header.got_start = got->address;
    builder_table(builder, TABLE_GOT_RELOCS,
                  (got_plt->address + got_plt->capacity - got->address) / sizeof(uint64_t), 0);
    GotRelocCursor cursor = {builder};
    for (GotRelocGroup group = 0; group < GOT_RELOCS_GROUPS; group++)
        cursor.next[group] = got_relocs_offset(link, group);
    visit_got_words(link, note_got_reloc, &cursor);
    builder->header.tls_module = link->scanner->needs_tls_module ? link->slots->tls_module + 1 : 0;
    builder->header.aarch64_features = link->tables->aarch64_features;
    builder->header.has_landing_pads = link->slots->has_landing_pads;
    builder->header.uses_static_tls = link->slots->uses_static_tls;
}

// ---- Ranges ----

static bool is_files_own(const InputSection *section)
{
    return section->kind != SECTION_MERGE && section->kind != SECTION_SYNTHETIC;
}

// Padding goes with the section after it. Merged pieces are everyone's, and are never given back.
static void find_stretches(void *context, Worker *worker, uint32_t index)
{
    const Job *job = context;
    const Link *link = job->builder->link;
    const SectionList *members = &link->outputs.items[index]->members;
    StretchList *list = &job->stretches[index];
    bool has_own = false, has_shared = false;
    uint64_t end = 0;
    VEC_EACH (place, members) {
        const InputSection *member = *place;
        uint64_t start = end;
        end = member->offset + member->size;
        if (!is_files_own(member) || member->file == link->internal->id) {
            has_shared |= member->kind == SECTION_MERGE || member->detail != SYNTHETIC_COUNT;
            continue;
        }
        has_own = true;
        if (list->count && VEC_LAST(list)->file == member->file && VEC_LAST(list)->end == start)
            VEC_LAST(list)->end = end;
        else
            VEC_PUSH(&worker->arena, list, (Stretch){member->file, start, end});
    }
    StoredOutput *output = &job->outputs[index];
    if (output->placing == PLACING_ORDERED && (has_shared || !has_own))
        output->placing = PLACING_FROZEN;
}

static void add_range(const Builder *builder, const InputFile *file, uint32_t output, uint64_t offset,
                      uint64_t size)
{
    if (size && output)
        VEC_PUSH(builder->link->arena, &builder->ranges[file->id], (Range){offset, size, output});
}

static void add_table_ranges(const Builder *builder, const InputFile *file)
{
    const Link *link = builder->link;
    const FileTally *tally = file->tally;
    uint32_t relocs = synthetic_output_index(link, SYNTHETIC_RELOC_DYN);
    uint64_t base = link->outputs.items[relocs]->file_offset;
    add_range(builder, file, relocs, dynamic_relocs_offset(link, file, false) - base,
              tally->size[SHARE_RELATIVE_RELOCS] * sizeof(ElfReloc));
    add_range(builder, file, relocs, dynamic_relocs_offset(link, file, true) - base,
              tally->size[SHARE_SYMBOLIC_RELOCS] * sizeof(ElfReloc));
    add_range(builder, file, builder->header.symbol_table,
              (1 + tally->start[SHARE_LOCAL_SYMBOLS]) * sizeof(ElfSymbol),
              tally->size[SHARE_LOCAL_SYMBOLS] * sizeof(ElfSymbol));
    add_range(builder, file, builder->header.symbol_names, 1 + tally->start[SHARE_SYMBOL_NAMES],
              tally->size[SHARE_SYMBOL_NAMES]);
}

static void add_local_slot_ranges(const Builder *builder)
{
    static const GotNeed needs[] = GOT_NEEDS;
    const Link *link = builder->link;
    const InputSection *got = link_synthetic(link, SYNTHETIC_GOT);
    VEC_EACH (slots, &link->slots->symbols)
        for (const GotNeed *need = needs; slots->file && !slots->id && need < needs + COUNT_OF(needs); need++)
            if (RELAXED(slots->binding->flags) & need->need)
                add_range(builder, slots->file, got->output,
                          got->offset + *got_position(slots, need->in_slots) * sizeof(uint64_t),
                          need->words * sizeof(uint64_t));
}

static void describe_ranges(Job *job)
{
    Builder *builder = job->builder;
    Link *link = builder->link;
    job->stretches = NEW_ARRAY(link->arena, StretchList, link->outputs.count);
    parallel_for(link->worker, "record ranges", link->outputs.count, find_stretches, job);
    for (uint32_t i = 1; i < link->outputs.count; i++)
        VEC_EACH (stretch, &job->stretches[i])
            if (stretch->end > stretch->start || job->outputs[i].placing == PLACING_ORDERED)
                VEC_PUSH(link->arena, &builder->ranges[stretch->file],
                         (Range){stretch->start, stretch->end - stretch->start, i});
    add_local_slot_ranges(builder);
    VEC_EACH (file, &link->objects) {
        const RangeList *ranges = &builder->ranges[(*file)->id];
        add_table_ranges(builder, *file);
        ((StoredFile *)builder->tables[TABLE_FILES])[stored_id((*file)->id)].ranges =
            builder_blob(builder, ranges->items, ranges->count * sizeof(Range));
    }
}

// ---- Output sections ----

static void describe_output(Builder *builder, const OutputSection *output, StoredOutput *stored)
{
    const Link *link = builder->link;
    uint64_t capacity = output->size + room_after(link, output, output->size),
             trailer = trailer_size(output->name);
    *stored = (StoredOutput){builder_text(builder, output->name),
                             .flags = output->flags,
                             .address = output->address,
                             .file_offset = output->file_offset,
                             .size = output->size,
                             .capacity = capacity,
                             .alignment = output->alignment,
                             .type = output->type,
                             .placing = placing_by_name(output->name)};
    // The globals in .symtab give way as the locals grow.
    uint64_t used = output->type == SHT_SYMTAB ? output->info * sizeof(ElfSymbol) : output->size - trailer;
    stored->holes = builder_blob(builder, &(Hole){used, capacity - trailer}, sizeof(Hole));
}

static void describe_members(Builder *builder, const OutputSection *output, StoredOutput *stored)
{
    const Link *link = builder->link;
    VEC(OrderedMember) members = {0};
    VEC_EACH (section, &output->members) {
        if (!is_files_own(*section))
            continue;
        VEC_PUSH(link->arena, &members, record_member(link, *section, &builder->records[(*section)->file]));
        VEC_LAST(&members)->file = stored_id((*section)->file);
    }
    stored->members = builder_blob(builder, members.items, members.count * sizeof(OrderedMember));
}

// The bounds of a list that the output lacks may lie at the end of another section, and must not follow that.
static bool names_end_of(const Link *link, const char *name, const OutputSection *output)
{
    if (same_text(name, "__rela_iplt_end"))
        return !link->is_dynamic && output->index == synthetic_output_index(link, SYNTHETIC_RELOC_IPLT);
    if (starts_with(name, "__stop_"))
        return same_text(name + strlen("__stop_"), output->name);
    return strstr(name, "_array_end") && output->name[0] == '.' &&
           same_text(name, arena_format(link->arena, "__%s_end", output->name + 1));
}

static void find_end_symbols(const Job *job)
{
    const Link *link = job->builder->link;
    VEC_EACH (place, &link->linker_symbols) {
        const Symbol *symbol = link_symbol(link, (*place)->symbol);
        const OutputSection *output = link->outputs.items[(*place)->output];
        if (output->index && (*place)->address == output->address + output->size &&
            names_end_of(link, arena_text(link->arena, symbol->name, symbol->length), output))
            job->outputs[output->index].end_symbol = (*place)->symbol;
    }
}

// ---- Merged pieces ----

// The pieces are all different, so each takes the first free slot.
static void add_pieces(void *context, Worker *worker, uint32_t index)
{
    (void)worker;
    const Builder *builder = context;
    const MergeSet *set = &builder->link->merger->set;
    const MergeInput *input = &set->inputs[index];
    StoredPiece *table = builder->tables[TABLE_PIECES];
    uint64_t mask = builder->header.tables[TABLE_PIECES].count - 1;
    for (uint32_t first = 0; first < input->owned_count; first += PIECE_BATCH) {
        PieceKey keys[PIECE_BATCH];
        uint32_t count = (uint32_t)min_u64(PIECE_BATCH, input->owned_count - first);
        for (uint32_t i = 0; i < count; i++) {
            const OwnedPiece *owned = &input->owned[first + i];
            keys[i] =
                piece_key(input->bytes + owned->offset, owned->size, builder->link->merger->sections[index]);
            __builtin_prefetch(&table[keys[i].probe & mask], 1);
        }
        for (uint32_t i = 0; i < count; i++) {
            uint32_t end = set->offsets[input->owned[first + i].number] + 1;
            uint64_t probe = keys[i].probe;
            for (uint32_t empty = 0; !__atomic_compare_exchange_n(&table[probe & mask].end, &empty, end,
                                                                  false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
                 empty = 0)
                probe++;
            memcpy(table[probe & mask].hash, keys[i].hash, sizeof keys[i].hash);
        }
    }
}

static void describe_pieces(Builder *builder)
{
    const Link *link = builder->link;
    const MergeSet *set = &link->merger->set;
    uint64_t count = 0;
    for (uint32_t i = 0; i < set->input_count; i++)
        count += set->inputs[i].owned_count;
    builder->header.piece_count = count;
    uint64_t capacity = count + 4 * spare_records(count / 4);
    builder_table(builder, TABLE_PIECES, next_power_of_two(capacity + capacity / PIECES_PER_FREE_SLOT), 0);
    parallel_for(link->worker, "record pieces", set->input_count, add_pieces, builder);
}

void prepare_layout(Builder *builder)
{
    Link *link = builder->link;
    StateHeader *header = &builder->header;
    Job job = {builder, builder_table(builder, TABLE_OUTPUTS, link->outputs.count, 0)};
    for (uint32_t i = 1; i < link->outputs.count; i++)
        describe_output(builder, link->outputs.items[i], &job.outputs[i]);
    describe_ranges(&job);
    for (uint32_t i = 1; i < link->outputs.count; i++)
        if (job.outputs[i].placing == PLACING_ORDERED)
            describe_members(builder, link->outputs.items[i], &job.outputs[i]);
    StoredSynthetic *synthetics = builder_table(builder, TABLE_SYNTHETICS, SYNTHETIC_COUNT, 0);
    for (SyntheticKind kind = 0; kind < SYNTHETIC_COUNT; kind++)
        synthetics[kind] =
            (StoredSynthetic){link_synthetic(link, kind)->offset, synthetic_output_index(link, kind)};
    find_end_symbols(&job);
    describe_got(&job);
    describe_pieces(builder);
    header->image_base = link->image_base;
    header->tls_address = link->tls_address;
    header->tls_size = link->tls_size;
    header->tls_alignment = link->tls_alignment;
    header->is_dynamic = link->is_dynamic;
}
