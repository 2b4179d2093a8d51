#include "dwarf/name_index.h"

#include "base/diag.h"
#include "base/leb128.h"
#include "base/name_map.h"
#include "base/pool.h"
#include "base/sort.h"
#include "dwarf/unit.h"

#define VERSION 5
#define HEADER_SIZE 36
#define SIGNATURE_SIZE 8
#define NAMES_PER_BUCKET 2
#define LEFT_OUT UINT32_MAX
#define LARGEST_32_BIT_LENGTH 0xfffffff0

enum { DW_IDX_compile_unit = 1, DW_IDX_type_unit, DW_IDX_parent = 4 };

typedef struct {
    uint64_t code, tag;
    VEC(DwarfAttribute) attributes;
    bool names_compile_unit, names_type_unit; // in the output
    uint32_t new_code;
} Abbreviation;

// One name in one table.
typedef struct {
    uint32_t string, hash;
    uint64_t size;   // of its entries in the output; 0 if they are all left out
    uint64_t offset; // of them in the output's pool
} Occurrence;

typedef struct {
    uint64_t input_offset, offset; // the second is from the first entry of its occurrence
    uint32_t name;
} Entry;

enum { COMPILE_UNITS, LOCAL_TYPE_UNITS, FOREIGN_TYPE_UNITS, UNIT_LISTS };

// One index of an input. After `ld -r` there may be several.
typedef struct {
    NameIndexInput *input;
    DwarfData pool; // as DWARF_INFO
    DwarfUnit sizes;
    Bytes augmentation;
    uint32_t unit_counts[UNIT_LISTS], name_count;
    const uint8_t *units[UNIT_LISTS], *hashes, *strings, *entry_offsets;
    uint32_t *unit_numbers[UNIT_LISTS]; // in the output's list of that kind, or LEFT_OUT
    VEC(Abbreviation) abbreviations;
    Occurrence *occurrences;
    VEC(Entry) entries; // by rising input offset
    bool is_damaged;
} Table;

typedef VEC(Table) TableList;

typedef struct {
    Arena *arena;
    NameIndexInput *inputs;
    bool big_endian;
    TableList *by_input;
    VEC(Table *) tables;
    uint64_t unit_counts[UNIT_LISTS];
    unsigned compile_unit_size, type_unit_size;
    NameMap type_units; // the offsets of the local ones
    TextBuffer abbreviations;
    _Atomic bool is_too_large;
    uint8_t *pool;
} Merger;

static uint64_t load_offset(const Table *table, const uint8_t *list, uint64_t index)
{
    unsigned size = table->sizes.offset_size;
    return load_uint(list + index * size, size, table->pool.big_endian);
}

// ---- Reading tables ----

static bool read_abbreviations(Arena *arena, Table *table, Reader reader)
{
    for (uint64_t code; (code = read_uleb128(&reader));) {
        Abbreviation abbreviation = {code, read_uleb128(&reader)};
        bool has_compile_unit = false;
        for (DwarfAttribute attribute; dwarf_read_specification(&reader, &attribute);) {
            reader.overrun |= attribute.form == DW_FORM_implicit_const;
            has_compile_unit |= attribute.name == DW_IDX_compile_unit;
            abbreviation.names_type_unit |= attribute.name == DW_IDX_type_unit;
            VEC_PUSH(arena, &abbreviation.attributes, attribute);
        }
        // A table with one compilation unit leaves it unsaid. A foreign type unit is found through it.
        abbreviation.names_compile_unit =
            has_compile_unit || !abbreviation.names_type_unit ||
            (table->unit_counts[FOREIGN_TYPE_UNITS] && table->unit_counts[COMPILE_UNITS] == 1);
        VEC_PUSH(arena, &table->abbreviations, abbreviation);
    }
    return !reader.overrun;
}

static const char *read_table(Arena *arena, Reader *reader, Table *table)
{
    uint64_t offset_size = table->sizes.offset_size = dwarf_enter_contribution(reader);
    table->sizes.address_size = table->sizes.offset_size;
    table->sizes.version = (uint16_t)read_uint(reader, 2);
    if (table->sizes.version != VERSION)
        return reader->overrun ? "is truncated" : "has an unknown version";
    reader_skip(reader, 2);
    for (unsigned list = 0; list < UNIT_LISTS; list++)
        table->unit_counts[list] = (uint32_t)read_uint(reader, 4);
    uint64_t bucket_count = read_uint(reader, 4), name_count = read_uint(reader, 4);
    uint64_t abbreviations_size = read_uint(reader, 4);
    table->name_count = (uint32_t)name_count;
    table->augmentation.size = align_up(read_uint(reader, 4), 4);
    table->augmentation.data = reader_skip(reader, table->augmentation.size);
    for (unsigned list = 0; list < UNIT_LISTS; list++)
        table->units[list] = reader_skip(
            reader, table->unit_counts[list] * (list == FOREIGN_TYPE_UNITS ? SIGNATURE_SIZE : offset_size));
    if (name_count && !bucket_count)
        return "has no hash table, which is not supported";
    reader_skip(reader, 4 * bucket_count);
    table->hashes = reader_skip(reader, 4 * name_count);
    table->strings = reader_skip(reader, offset_size * name_count);
    table->entry_offsets = reader_skip(reader, offset_size * name_count);
    Bytes abbreviations = {reader_skip(reader, abbreviations_size), abbreviations_size};
    if (reader->overrun)
        return "is truncated";
    table->pool = (DwarfData){{[DWARF_INFO] = {reader->next, reader->left}}, reader->big_endian};
    reader_skip(reader, reader->left);
    return read_abbreviations(arena, table, reader_over(abbreviations, reader->big_endian))
               ? NULL
               : "has damaged abbreviations";
}

static void read_input(void *context, Worker *worker, uint32_t index)
{
    const Merger *merger = context;
    NameIndexInput *input = &merger->inputs[index];
    for (Reader reader = reader_over(input->bytes, merger->big_endian); reader.left && !input->fault;) {
        Table table = {input};
        input->fault = read_table(&worker->arena, &reader, &table);
        reader.left = input->bytes.size - (size_t)(reader.next - input->bytes.data);
        if (!input->fault)
            VEC_PUSH(&worker->arena, &merger->by_input[index], table);
    }
}

// ---- Units and abbreviations ----

// Every object that had a copy of a type unit may name the one that was kept.
static bool is_repeated(Merger *merger, const Table *table, uint32_t type_unit)
{
    size_t size = table->sizes.offset_size;
    void **first = name_map_at(merger->arena, &merger->type_units,
                               table->units[LOCAL_TYPE_UNITS] + type_unit * size, size);
    bool is_known = *first != NULL;
    *first = merger;
    return is_known;
}

static void number_units(Merger *merger, Table *table)
{
    uint64_t all_ones = UINT64_MAX >> (64 - 8 * table->sizes.offset_size);
    for (unsigned list = 0; list < UNIT_LISTS; list++) {
        table->unit_numbers[list] = NEW_ARRAY(merger->arena, uint32_t, table->unit_counts[list]);
        for (uint32_t i = 0; i < table->unit_counts[list]; i++) {
            uint64_t offset = list == FOREIGN_TYPE_UNITS ? 0 : load_offset(table, table->units[list], i);
            if (offset != all_ones && offset > UINT32_MAX)
                merger->is_too_large = true;
            bool is_left_out =
                offset == all_ones || (list == LOCAL_TYPE_UNITS && is_repeated(merger, table, i));
            table->unit_numbers[list][i] = is_left_out ? LEFT_OUT : (uint32_t)merger->unit_counts[list]++;
        }
    }
}

static unsigned size_for_count(uint64_t count)
{
    return count <= 1U << 8 ? 1 : count <= 1U << 16 ? 2 : 4;
}

static void append_specification(Arena *arena, TextBuffer *text, uint64_t name, uint64_t form)
{
    append_uleb128(arena, text, name);
    append_uleb128(arena, text, form);
}

static uint64_t data_form(unsigned size)
{
    return size == 1 ? DW_FORM_data1 : size == 2 ? DW_FORM_data2 : DW_FORM_data4;
}

static bool is_unit(const DwarfAttribute *attribute)
{
    return attribute->name == DW_IDX_compile_unit || attribute->name == DW_IDX_type_unit;
}

// As a flag, it says that the parent is not in the index.
static bool is_parent_offset(const DwarfAttribute *attribute)
{
    return attribute->name == DW_IDX_parent && attribute->form != DW_FORM_flag_present;
}

// The units come first, and then the other attributes as they were.
static void encode_abbreviation(const Merger *merger, const Abbreviation *abbreviation, TextBuffer *text)
{
    Arena *arena = merger->arena;
    append_uleb128(arena, text, abbreviation->tag);
    if (abbreviation->names_compile_unit)
        append_specification(arena, text, DW_IDX_compile_unit, data_form(merger->compile_unit_size));
    if (abbreviation->names_type_unit)
        append_specification(arena, text, DW_IDX_type_unit, data_form(merger->type_unit_size));
    VEC_EACH (attribute, &abbreviation->attributes)
        if (!is_unit(attribute))
            append_specification(arena, text, attribute->name,
                                 is_parent_offset(attribute) ? DW_FORM_ref4 : attribute->form);
    append_specification(arena, text, 0, 0);
}

static void unify_abbreviations(Merger *merger)
{
    Arena *arena = merger->arena;
    NameMap known = {0};
    TextBuffer text = {0};
    VEC_EACH (table, &merger->tables) {
        VEC_EACH (abbreviation, &(*table)->abbreviations) {
            text.count = 0;
            encode_abbreviation(merger, abbreviation, &text);
            const Abbreviation *first = name_map_get(&known, text.items, text.count);
            if (!first) {
                *name_map_at(arena, &known, arena_text(arena, text.items, text.count), text.count) =
                    abbreviation;
                append_uleb128(arena, &merger->abbreviations, known.count);
                text_append(arena, &merger->abbreviations, text.items, text.count);
            }
            abbreviation->new_code = first ? first->new_code : known.count;
        }
    }
    append_uleb128(arena, &merger->abbreviations, 0);
}

// ---- Entries ----

static const Abbreviation *find_abbreviation(const Table *table, uint64_t code)
{
    VEC_EACH (abbreviation, &table->abbreviations)
        if (abbreviation->code == code)
            return abbreviation;
    return NULL;
}

static bool renumber(const Table *table, unsigned list, uint64_t *unit)
{
    if (*unit >= table->unit_counts[list])
        return false;
    *unit = table->unit_numbers[list][*unit];
    return true;
}

// Foreign type units are numbered after the local ones.
static bool renumber_type_unit(const Merger *merger, const Table *table, uint64_t *unit)
{
    if (renumber(table, LOCAL_TYPE_UNITS, unit))
        return true;
    *unit -= table->unit_counts[LOCAL_TYPE_UNITS];
    bool exists = renumber(table, FOREIGN_TYPE_UNITS, unit);
    *unit += merger->unit_counts[LOCAL_TYPE_UNITS];
    return exists;
}

static uint64_t new_entry_offset(const Table *table, uint64_t input_offset, bool *is_damaged)
{
    const Entry *low = table->entries.items;
    for (uint32_t count = table->entries.count; count > 1; count -= count / 2)
        if (low[count / 2].input_offset <= input_offset)
            low += count / 2;
    *is_damaged |= low->input_offset != input_offset;
    return table->occurrences[low->name].offset + low->offset;
}

// Passes one entry, whose code has been read. Returns its new size, which is 0 if its unit is left out.
// Writes it too, unless `to` is null.
static uint64_t convert_entry(const Merger *merger, const Table *table, DwarfCursor *cursor, uint64_t code,
                              uint8_t *to)
{
    bool *is_damaged = &cursor->reader.overrun;
    const Abbreviation *abbreviation = find_abbreviation(table, code);
    if (!abbreviation) {
        reader_skip(&cursor->reader, UINT64_MAX);
        return 0;
    }
    unsigned compile_unit_size = abbreviation->names_compile_unit ? merger->compile_unit_size : 0;
    unsigned type_unit_size = abbreviation->names_type_unit ? merger->type_unit_size : 0;
    uint8_t unwritten[LONGEST_LEB128], *start = to ? to : unwritten;
    uint64_t units_at = (uint64_t)(put_uleb128(start, abbreviation->new_code) - start);
    uint64_t size = units_at + compile_unit_size + type_unit_size, compile_unit = 0, type_unit = 0;
    VEC_EACH (specification, &abbreviation->attributes) {
        DwarfAttribute attribute = *specification;
        const uint8_t *field = cursor->reader.next;
        dwarf_read_form(cursor, &table->sizes, &attribute);
        if (is_unit(specification)) {
            *(attribute.name == DW_IDX_type_unit ? &type_unit : &compile_unit) = attribute.value;
        } else if (is_parent_offset(specification)) {
            if (to)
                store_uint(to + size, new_entry_offset(table, attribute.value, is_damaged), 4,
                           merger->big_endian);
            size += 4;
        } else {
            if (to)
                memcpy(to + size, field, (size_t)(cursor->reader.next - field));
            size += (uint64_t)(cursor->reader.next - field);
        }
    }
    *is_damaged |= (compile_unit_size && !renumber(table, COMPILE_UNITS, &compile_unit)) ||
                   (type_unit_size && !renumber_type_unit(merger, table, &type_unit));
    if (to && compile_unit_size)
        store_uint(to + units_at, compile_unit, compile_unit_size, merger->big_endian);
    if (to && type_unit_size)
        store_uint(to + units_at + compile_unit_size, type_unit, type_unit_size, merger->big_endian);
    return compile_unit == LEFT_OUT || type_unit == LEFT_OUT ? 0 : size;
}

static int compare_entries(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const Entry *)a)->input_offset, ((const Entry *)b)->input_offset);
}

static void measure_table(void *context, Worker *worker, uint32_t index)
{
    Merger *merger = context;
    Table *table = merger->tables.items[index];
    table->occurrences = NEW_ARRAY(&worker->arena, Occurrence, table->name_count);
    VEC_RESERVE(&worker->arena, &table->entries, table->name_count);
    // Names that shared their entries could make a small table very large.
    uint64_t unread = table->pool.sections[DWARF_INFO].size;
    for (uint32_t name = 0; name < table->name_count; name++) {
        uint64_t string = load_offset(table, table->strings, name);
        if (string > UINT32_MAX)
            merger->is_too_large = true;
        Occurrence *occurrence = &table->occurrences[name];
        *occurrence = (Occurrence){
            (uint32_t)string, (uint32_t)load_uint(table->hashes + 4 * (size_t)name, 4, merger->big_endian)};
        uint64_t start = load_offset(table, table->entry_offsets, name);
        DwarfCursor cursor = dwarf_cursor(&table->pool, DWARF_INFO, start);
        for (uint64_t at = start, code; (code = read_uleb128(&cursor.reader)); at = dwarf_position(&cursor)) {
            uint64_t size = convert_entry(merger, table, &cursor, code, NULL);
            if (size)
                VEC_PUSH(&worker->arena, &table->entries, (Entry){at, occurrence->size, name});
            occurrence->size += size;
        }
        if (cursor.reader.overrun ||
            __builtin_sub_overflow(unread, dwarf_position(&cursor) - start, &unread)) {
            table->is_damaged = true;
            return;
        }
    }
    sort_stable(&worker->arena, table->entries.items, table->entries.count, sizeof(Entry), compare_entries,
                NULL);
}

static void write_table(void *context, Worker *worker, uint32_t index)
{
    (void)worker;
    const Merger *merger = context;
    Table *table = merger->tables.items[index];
    VEC_EACH (entry, &table->entries) {
        DwarfCursor cursor = dwarf_cursor(&table->pool, DWARF_INFO, entry->input_offset);
        convert_entry(merger, table, &cursor, read_uleb128(&cursor.reader),
                      merger->pool + table->occurrences[entry->name].offset + entry->offset);
        if (cursor.reader.overrun) {
            table->is_damaged = true;
            return;
        }
    }
}

// Returns whether all is well.
static bool collect_faults(const Merger *merger)
{
    bool is_sound = true;
    VEC_EACH (table, &merger->tables) {
        if ((*table)->is_damaged)
            (*table)->input->fault = "has damaged entries";
        is_sound &= !(*table)->is_damaged;
    }
    return is_sound;
}

// ---- Names ----

typedef struct {
    VEC(Occurrence *) all;
    uint64_t *keys, *spare; // the low half of a key is an index into `all`
    uint32_t name_count, bucket_count;
} Names;

static Occurrence *sorted_occurrence(const Names *names, uint32_t position)
{
    return names->all.items[(uint32_t)names->keys[position]];
}

static bool starts_name(const Names *names, uint32_t position)
{
    return !position ||
           sorted_occurrence(names, position)->string != sorted_occurrence(names, position - 1)->string;
}

static void sort_by_hash(Names *names, uint64_t modulus)
{
    for (uint32_t i = 0; i < names->all.count; i++)
        names->keys[i] = sorted_occurrence(names, i)->hash % modulus << 32 | (uint32_t)names->keys[i];
    sort_by_high_half(names->keys, names->spare, names->all.count);
}

// By bucket, then hash, then name, and last by input.
static Names sort_names(const Merger *merger)
{
    Names names = {0};
    VEC_EACH (table, &merger->tables)
        for (uint32_t i = 0; i < (*table)->name_count; i++)
            if ((*table)->occurrences[i].size)
                VEC_PUSH(merger->arena, &names.all, &(*table)->occurrences[i]);
    names.keys = NEW_ARRAY(merger->arena, uint64_t, names.all.count);
    names.spare = NEW_ARRAY(merger->arena, uint64_t, names.all.count);
    for (uint32_t i = 0; i < names.all.count; i++)
        names.keys[i] = (uint64_t)names.all.items[i]->string << 32 | i;
    sort_by_high_half(names.keys, names.spare, names.all.count);
    const Occurrence *first = NULL;
    for (uint32_t i = 0; i < names.all.count; i++) {
        if (starts_name(&names, i)) {
            first = sorted_occurrence(&names, i);
            names.name_count++;
        }
        sorted_occurrence(&names, i)->hash = first->hash;
    }
    names.bucket_count = names.name_count / NAMES_PER_BUCKET + 1;
    sort_by_hash(&names, (uint64_t)1 << 32);
    sort_by_hash(&names, names.bucket_count);
    return names;
}

static uint8_t *put_word(const Merger *merger, uint8_t *to, uint64_t value)
{
    store_uint(to, value, 4, merger->big_endian);
    return to + 4;
}

// The entries of each name end with a zero.
static void write_names(const Merger *merger, const Names *names, uint8_t *buckets)
{
    uint8_t *hash = buckets + 4 * (size_t)names->bucket_count;
    size_t array_size = 4 * (size_t)names->name_count;
    uint64_t offset = 0;
    for (uint32_t i = 0, number = 0; i < names->all.count; i++) {
        Occurrence *occurrence = sorted_occurrence(names, i);
        if (starts_name(names, i)) {
            offset += number++ != 0;
            uint8_t *bucket = buckets + 4 * (names->keys[i] >> 32);
            if (!load_le32(bucket))
                put_word(merger, bucket, number);
            put_word(merger, hash + array_size, occurrence->string);
            put_word(merger, hash + 2 * array_size, offset);
            hash = put_word(merger, hash, occurrence->hash);
        }
        occurrence->offset = offset;
        offset += occurrence->size;
    }
}

static uint8_t *write_units(const Merger *merger, unsigned list, uint8_t *to)
{
    VEC_EACH (entry, &merger->tables) {
        const Table *table = *entry;
        if (list == FOREIGN_TYPE_UNITS) {
            size_t size = (size_t)table->unit_counts[list] * SIGNATURE_SIZE;
            to = (uint8_t *)memcpy(to, table->units[list], size) + size;
            continue;
        }
        for (uint32_t i = 0; i < table->unit_counts[list]; i++)
            if (table->unit_numbers[list][i] != LEFT_OUT)
                to = put_word(merger, to, load_offset(table, table->units[list], i));
    }
    return to;
}

// It names the producer's conventions, so it holds for the whole only if it holds for every part.
static Bytes common_augmentation(const Merger *merger)
{
    Bytes first = merger->tables.items[0]->augmentation;
    VEC_EACH (table, &merger->tables)
        if ((*table)->augmentation.size != first.size ||
            memcmp((*table)->augmentation.data, first.data, first.size))
            first.size = 0;
    return first;
}

static Bytes write_index(Worker *worker, Merger *merger)
{
    Names names = sort_names(merger);
    Bytes augmentation = common_augmentation(merger);
    const uint64_t *units = merger->unit_counts;
    uint64_t table_size = 4 * (names.bucket_count + 3 * (uint64_t)names.name_count);
    uint64_t size = HEADER_SIZE + augmentation.size + 4 * (units[COMPILE_UNITS] + units[LOCAL_TYPE_UNITS]) +
                    SIGNATURE_SIZE * units[FOREIGN_TYPE_UNITS] + table_size + merger->abbreviations.count +
                    names.name_count;
    VEC_EACH (occurrence, &names.all)
        size += (*occurrence)->size;
    if (merger->is_too_large || size > LARGEST_32_BIT_LENGTH) {
        diag_error(worker, 0, "--debug-names: debug sections over 4 GiB are not supported");
        return (Bytes){0};
    }
    uint8_t *bytes = arena_alloc(merger->arena, size, 64), *to = put_word(merger, bytes, size - 4);
    store_uint(to, VERSION, 2, merger->big_endian);
    to += 4;
    const uint64_t counts[] = {units[COMPILE_UNITS], units[LOCAL_TYPE_UNITS], units[FOREIGN_TYPE_UNITS],
                               names.bucket_count,   names.name_count,        merger->abbreviations.count,
                               augmentation.size};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        to = put_word(merger, to, counts[i]);
    to = (uint8_t *)memcpy(to, augmentation.data, augmentation.size) + augmentation.size;
    for (unsigned list = 0; list < UNIT_LISTS; list++)
        to = write_units(merger, list, to);
    write_names(merger, &names, to);
    memcpy(to + table_size, merger->abbreviations.items, merger->abbreviations.count);
    merger->pool = to + table_size + merger->abbreviations.count;
    parallel_for(worker, "write name entries", merger->tables.count, write_table, merger);
    return collect_faults(merger) ? (Bytes){bytes, size} : (Bytes){0};
}

Bytes merge_name_indexes(Worker *worker, NameIndexInput *inputs, uint32_t count, bool big_endian)
{
    Merger merger = {&worker->arena, inputs, big_endian, NEW_ARRAY(&worker->arena, TableList, count)};
    parallel_for(worker, "read name indexes", count, read_input, &merger);
    for (uint32_t i = 0; i < count; i++) {
        if (inputs[i].fault)
            return (Bytes){0};
        VEC_EACH (table, &merger.by_input[i]) {
            number_units(&merger, table);
            VEC_PUSH(merger.arena, &merger.tables, table);
        }
    }
    if (!merger.unit_counts[COMPILE_UNITS])
        return (Bytes){0};
    merger.compile_unit_size = size_for_count(merger.unit_counts[COMPILE_UNITS]);
    merger.type_unit_size =
        size_for_count(merger.unit_counts[LOCAL_TYPE_UNITS] + merger.unit_counts[FOREIGN_TYPE_UNITS]);
    unify_abbreviations(&merger);
    parallel_for(worker, "measure name entries", merger.tables.count, measure_table, &merger);
    return collect_faults(&merger) ? write_index(worker, &merger) : (Bytes){0};
}
