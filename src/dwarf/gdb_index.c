#include "dwarf/gdb_index.h"

#include "base/diag.h"
#include "base/pool.h"
#include "passes/interner.h"

#define HEADER_SIZE 24
#define COMPILE_UNIT_SIZE 16
#define TYPE_UNIT_SIZE 24
#define RANGE_SIZE 20
#define SLOT_SIZE 8
#define UNIT_BITS 24
// Each band costs a counter for every name.
#define MOST_BANDS 8
#define LOOK_AHEAD 8

typedef struct {
    const void *bytes;
    uint32_t size;
    _Atomic uint32_t owner; // ~index of the first source that has it
} Name;

typedef struct {
    uint32_t name;  // its number
    uint32_t value; // the kind, above the unit
} Symbol;

typedef struct {
    uint32_t number;
    uint32_t hash, text, vector; // the last two are offsets in the constant pool
} OwnedName;

enum { COMPILE_UNITS, TYPE_UNITS, RANGES, SYMBOLS, NAMES, VECTOR_BYTES, TEXT_BYTES, QUANTITIES };

// What is kept of one source.
typedef struct {
    IndexedUnit *units;
    uint32_t *unit_numbers; // in the index
    IndexedRange *ranges;
    Symbol *symbols;
    OwnedName *owned;
    uint64_t size[QUANTITIES], start[QUANTITIES];
} Share;

// A run of sources that one task lists the symbols of.
typedef struct {
    uint32_t first, end;
    uint32_t *cursors; // by name: its symbols in this band, and later where the next goes in the pool
} Band;

typedef struct {
    IndexReader read;
    void *context;
    IndexSource *sources; // by worker
    Scratch *scratch;     // by worker
    Interner names;
    _Atomic bool failed, hides_type_units;

    Share *shares;
    uint32_t share_count, band_count;
    Band bands[MOST_BANDS];
    uint64_t total[QUANTITIES];
    uint64_t slot_count;
    uint8_t *compile_units, *type_units, *ranges, *slots, *pool;
} Builder;

static void *copy_items(Arena *arena, const void *items, size_t count, size_t size)
{
    return count ? memcpy(arena_alloc_array(arena, count, size, sizeof(uint64_t)), items, count * size)
                 : NULL;
}

static Name *name_at(const Builder *builder, uint32_t number)
{
    return (Name *)builder->names.entries + number;
}

// ---- Reading ----

// The source's text is reused, so a new name is copied. Returns how many were new.
static uint32_t intern_names(Builder *builder, Worker *worker, const IndexSource *source, uint32_t first,
                             uint32_t count, Symbol *symbols)
{
    Interner *table = &builder->names;
    InternKey keys[INTERN_BATCH] = {{0}};
    uint32_t numbers[INTERN_BATCH], added = 0;
    const IndexedName *names = source->names.items + first;
    for (uint32_t i = 0; i < count; i++)
        keys[i] = interner_key(table, source->text.items + names[i].text, names[i].size, 0);
    interner_find_all(table, keys, count, numbers);
    for (uint32_t i = 0; i < count; i++) {
        if (!numbers[i]) {
            keys[i].bytes = arena_text(&worker->arena, keys[i].bytes, keys[i].size);
            added += interner_add(table, worker, &keys[i], 1, &numbers[i]);
        }
        symbols[first + i] = (Symbol){numbers[i], (uint32_t)names[i].kind << UNIT_BITS | names[i].unit};
    }
    return added;
}

// Leaves in `owned` the names that this source held the best claim to when it looked.
static bool read_source(void *context, Worker *worker, uint32_t index)
{
    Builder *builder = context;
    Arena *arena = &worker->arena;
    IndexSource *source = &builder->sources[worker->index];
    source->arena = arena;
    source->units.count = source->ranges.count = source->names.count = source->text.count = 0;
    if (!builder->read(builder->context, worker, index, source)) {
        builder->failed = true;
        return true;
    }
    uint32_t count = source->names.count, added = 0;
    if (!interner_reserve(&builder->names, count))
        return false;
    Share *share = &builder->shares[index];
    share->symbols = NEW_ARRAY(arena, Symbol, count);
    OwnedName *owned = scratch_get(arena, &builder->scratch[worker->index], count * sizeof *owned);
    for (uint32_t first = 0, end; first < count; first = end) {
        end = (uint32_t)min_u64((uint64_t)first + INTERN_BATCH, count);
        added += intern_names(builder, worker, source, first, end - first, share->symbols);
        for (uint32_t i = first; i < end; i++) {
            Name *name = name_at(builder, share->symbols[i].name);
            if (RELAXED(name->owner) < ~index) {
                atomic_raise_u32(&name->owner, ~index);
                owned[share->size[NAMES]++] = (OwnedName){share->symbols[i].name};
            }
        }
    }
    interner_release(&builder->names, count - added);
    share->owned = copy_items(arena, owned, share->size[NAMES], sizeof *owned);
    share->units = copy_items(arena, source->units.items, source->units.count, sizeof(IndexedUnit));
    share->unit_numbers = NEW_ARRAY(arena, uint32_t, source->units.count);
    share->ranges = copy_items(arena, source->ranges.items, source->ranges.count, sizeof(IndexedRange));
    VEC_EACH (unit, &source->units)
        share->size[unit->is_type ? TYPE_UNITS : COMPILE_UNITS]++;
    share->size[RANGES] = source->ranges.count;
    share->size[SYMBOLS] = count;
    if (source->hides_type_units)
        builder->hides_type_units = true;
    return true;
}

// ---- Measuring ----

static void add_up_shares(Builder *builder)
{
    memset(builder->total, 0, sizeof builder->total);
    for (Share *share = builder->shares; share < builder->shares + builder->share_count; share++) {
        for (unsigned quantity = 0; quantity < QUANTITIES; quantity++) {
            share->start[quantity] = builder->total[quantity];
            builder->total[quantity] += share->size[quantity];
        }
    }
}

static void divide_into_bands(Builder *builder, uint32_t workers)
{
    builder->band_count = (uint32_t)min_u64(workers, MOST_BANDS);
    for (uint32_t i = 0, next = 0; i < builder->band_count; i++) {
        builder->bands[i].first = next;
        while (next < builder->share_count &&
               builder->shares[next].start[SYMBOLS] * builder->band_count < (i + 1) * builder->total[SYMBOLS])
            next++;
        builder->bands[i].end = next;
    }
}

static void count_band(void *context, Worker *worker, uint32_t index)
{
    Builder *builder = context;
    Band *band = &builder->bands[index];
    uint32_t *counts = band->cursors = NEW_ARRAY(&worker->arena, uint32_t, builder->names.limit);
    for (const Share *share = builder->shares + band->first; share < builder->shares + band->end; share++)
        for (uint64_t i = 0, count = share->size[SYMBOLS]; i < count; i++)
            counts[share->symbols[i].name]++;
}

static void measure_share(void *context, Worker *worker, uint32_t index)
{
    (void)worker;
    const Builder *builder = context;
    Share *share = &builder->shares[index];
    uint64_t kept = 0;
    for (uint64_t i = 0; i < share->size[NAMES]; i++) {
        uint32_t number = share->owned[i].number;
        if (RELAXED(name_at(builder, number)->owner) != ~index)
            continue;
        share->owned[kept++].number = number;
        share->size[TEXT_BYTES] += name_at(builder, number)->size + 1;
        share->size[VECTOR_BYTES] += sizeof(uint32_t);
        for (uint32_t band = 0; band < builder->band_count; band++)
            share->size[VECTOR_BYTES] += sizeof(uint32_t) * builder->bands[band].cursors[number];
    }
    share->size[NAMES] = kept;
}

// ---- Writing. Every number is little-endian. ----

static uint32_t hash_name(const uint8_t *name, uint32_t size)
{
    uint32_t hash = 0;
    for (uint32_t i = 0; i < size; i++)
        hash = hash * 67 + (name[i] + ((uint8_t)(name[i] - 'A') < 26 ? 'a' - 'A' : 0U) - 113);
    return hash;
}

static uint8_t *put_64(uint8_t *to, uint64_t value)
{
    store_uint(to, value, 8, false);
    return to + 8;
}

// Type units are numbered after all the others.
static void write_units(const Builder *builder, const Share *share)
{
    uint64_t compile_unit = share->start[COMPILE_UNITS], type_unit = share->start[TYPE_UNITS];
    for (uint64_t i = 0; i < share->size[COMPILE_UNITS] + share->size[TYPE_UNITS]; i++) {
        const IndexedUnit *unit = &share->units[i];
        if (unit->is_type) {
            uint8_t *to = builder->type_units + type_unit * TYPE_UNIT_SIZE;
            put_64(put_64(put_64(to, unit->offset), unit->type_offset), unit->signature);
            share->unit_numbers[i] = (uint32_t)(builder->total[COMPILE_UNITS] + type_unit++);
        } else {
            put_64(put_64(builder->compile_units + compile_unit * COMPILE_UNIT_SIZE, unit->offset),
                   unit->size);
            share->unit_numbers[i] = (uint32_t)compile_unit++;
        }
    }
    for (uint64_t i = 0; i < share->size[RANGES]; i++) {
        const IndexedRange *range = &share->ranges[i];
        uint8_t *to = builder->ranges + (share->start[RANGES] + i) * RANGE_SIZE;
        store_le32(put_64(put_64(to, range->start), range->end), share->unit_numbers[range->unit]);
    }
}

static void write_share(void *context, Worker *worker, uint32_t index)
{
    (void)worker;
    const Builder *builder = context;
    const Share *share = &builder->shares[index];
    write_units(builder, share);
    uint32_t vector = (uint32_t)share->start[VECTOR_BYTES];
    uint32_t text = (uint32_t)(builder->total[VECTOR_BYTES] + share->start[TEXT_BYTES]);
    for (uint64_t i = 0; i < share->size[NAMES]; i++) {
        uint32_t number = share->owned[i].number, cursor = vector + (uint32_t)sizeof(uint32_t);
        const Name *name = name_at(builder, number);
        share->owned[i] = (OwnedName){number, hash_name(name->bytes, name->size), text, vector};
        memcpy(builder->pool + text, name->bytes, name->size);
        text += name->size + 1;
        for (uint32_t band = 0; band < builder->band_count; band++) {
            uint32_t count = builder->bands[band].cursors[number];
            builder->bands[band].cursors[number] = cursor;
            cursor += count * (uint32_t)sizeof(uint32_t);
        }
        store_le32(builder->pool + vector, (cursor - vector) / sizeof(uint32_t) - 1);
        vector = cursor;
    }
}

static void write_slots(const Builder *builder)
{
    uint32_t mask = (uint32_t)builder->slot_count - 1;
    for (const Share *share = builder->shares; share < builder->shares + builder->share_count; share++) {
        for (uint64_t i = 0; i < share->size[NAMES]; i++) {
            const OwnedName *name = &share->owned[i];
            if (i + LOOK_AHEAD < share->size[NAMES])
                __builtin_prefetch(builder->slots + (size_t)(name[LOOK_AHEAD].hash & mask) * SLOT_SIZE);
            size_t slot = name->hash & mask;
            while (load_le32(builder->slots + slot * SLOT_SIZE))
                slot = (slot + (name->hash * 17 | 1)) & mask;
            put_64(builder->slots + slot * SLOT_SIZE, (uint64_t)name->vector << 32 | name->text);
        }
    }
}

static void write_band_or_slots(void *context, Worker *worker, uint32_t task)
{
    (void)worker;
    const Builder *builder = context;
    if (!task) {
        write_slots(builder);
        return;
    }
    const Band *band = &builder->bands[task - 1];
    const uint32_t unit_mask = (1U << UNIT_BITS) - 1;
    for (const Share *share = builder->shares + band->first; share < builder->shares + band->end; share++) {
        for (uint64_t i = 0, count = share->size[SYMBOLS]; i < count; i++) {
            Symbol symbol = share->symbols[i];
            store_le32(builder->pool + band->cursors[symbol.name],
                       (symbol.value & ~unit_mask) | share->unit_numbers[symbol.value & unit_mask]);
            band->cursors[symbol.name] += sizeof(uint32_t);
        }
    }
}

static Bytes write_index(Worker *worker, Builder *builder)
{
    const uint64_t *total = builder->total;
    builder->slot_count = next_power_of_two(total[NAMES] + total[NAMES] / 3 + 2);
    uint64_t starts[6] = {HEADER_SIZE};
    const uint64_t sizes[] = {total[COMPILE_UNITS] * COMPILE_UNIT_SIZE, total[TYPE_UNITS] * TYPE_UNIT_SIZE,
                              total[RANGES] * RANGE_SIZE, builder->slot_count * SLOT_SIZE,
                              total[VECTOR_BYTES] + total[TEXT_BYTES]};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        starts[i + 1] = starts[i] + sizes[i];
    uint64_t size = starts[COUNT_OF(sizes)];
    if (size > UINT32_MAX || total[COMPILE_UNITS] + total[TYPE_UNITS] > 1U << UNIT_BITS) {
        diag_warning(worker, 0, "no .gdb_index is written: it would pass 4 GiB or 16 million units");
        return (Bytes){0};
    }
    uint8_t *bytes = arena_alloc(&worker->arena, size, 64);
    uint8_t **areas[] = {&builder->compile_units, &builder->type_units, &builder->ranges, &builder->slots,
                         &builder->pool};
    store_le32(bytes, builder->hides_type_units ? 7 : 8);
    for (size_t i = 0; i < COUNT_OF(areas); i++) {
        store_le32(bytes + (i + 1) * sizeof(uint32_t), starts[i]);
        *areas[i] = bytes + starts[i];
    }
    parallel_for(worker, "write index names", builder->share_count, write_share, builder);
    parallel_for(worker, "write index symbols", 1 + builder->band_count, write_band_or_slots, builder);
    return (Bytes){bytes, size};
}

Bytes gdb_index_build(Worker *worker, uint32_t source_count, IndexReader read, void *context,
                      uint64_t expected_names)
{
    uint32_t workers = worker->runtime->worker_count;
    Builder builder = {read,
                       context,
                       NEW_ARRAY(&worker->arena, IndexSource, workers),
                       NEW_ARRAY(&worker->arena, Scratch, workers),
                       .shares = NEW_ARRAY(&worker->arena, Share, source_count),
                       .share_count = source_count};
    interner_init(worker, &builder.names, sizeof(Name));
    interner_make_room(worker, &builder.names, expected_names);
    interner_run(worker, &builder.names, "read debug names", source_count, read_source, &builder);
    add_up_shares(&builder);
    if (builder.failed || !builder.total[COMPILE_UNITS])
        return (Bytes){0};
    divide_into_bands(&builder, workers);
    parallel_for(worker, "count index symbols", builder.band_count, count_band, &builder);
    parallel_for(worker, "measure index names", source_count, measure_share, &builder);
    add_up_shares(&builder);
    return write_index(worker, &builder);
}
