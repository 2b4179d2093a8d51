#include "inspect/sizes.h"

#include "base/name_map.h"
#include "base/sort.h"

// ---- Measuring ----

// Sorted by section and offset. Where two overlap, as aliases do, the first has the bytes.
typedef struct {
    const Origin *next, *end;
} Cursor;

static int compare_places(const void *left, const void *right, const void *context)
{
    (void)context;
    const Origin *a = left, *b = right;
    return a->section != b->section ? compare_u64(a->section->native_index, b->section->native_index)
                                    : compare_u64(a->offset, b->offset);
}

static Cursor sorted(Arena *arena, OriginList list)
{
    sort_stable(arena, list.items, list.count, sizeof(Origin), compare_places, NULL);
    return (Cursor){list.items, list.count ? list.items + list.count : list.items};
}

// Who has the byte at this offset, or null. Lowers `until` to where that changes.
static const char *owner_at(Cursor *cursor, const veld_section *section, uint64_t offset, uint64_t *until)
{
    for (; cursor->next != cursor->end && cursor->next->section->native_index <= section->native_index;
         cursor->next++) {
        const Origin *next = cursor->next;
        if (next->section != section)
            continue;
        if (next->offset > offset) {
            *until = min_u64(*until, next->offset);
            return NULL;
        }
        uint64_t passed = offset - next->offset;
        if (passed < next->size) {
            *until = offset + min_u64(*until - offset, next->size - passed);
            return next->input;
        }
    }
    return NULL;
}

static uint64_t thread_local_base(const veld_file *file)
{
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i]->flags & VELD_SECTION_THREAD_LOCAL)
            return file->sections[i]->address;
    return 0;
}

// Global names come first, so that they win over local aliases.
static OriginList symbol_places(Arena *arena, const veld_file *file)
{
    OriginList places = {0};
    // In Mach-O every value is an address.
    bool is_macho = file->format == VELD_FORMAT_MACHO;
    bool is_linked = file->kind != VELD_FILE_OBJECT || is_macho;
    bool marks_thumb = file->architecture && starts_with(file->architecture, "arm");
    uint64_t tls_base = is_macho ? 0 : thread_local_base(file);
    for (uint32_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < file->symbol_count; i++) {
            const veld_symbol *symbol = file->symbols[i];
            const veld_section *section = symbol->section;
            if (!section || !symbol->size || (section->flags & VELD_SECTION_COMPRESSED) ||
                (symbol->flags & VELD_SYMBOL_GLOBAL ? 0 : 1) != pass)
                continue;
            uint64_t offset =
                symbol->value & ~(uint64_t)(marks_thumb && symbol->kind == VELD_SYMBOL_FUNCTION);
            if (is_linked)
                offset += (symbol->kind == VELD_SYMBOL_THREAD_LOCAL ? tls_base : 0) - section->address;
            VEC_PUSH(arena, &places, (Origin){section, offset, symbol->size, symbol->name});
        }
    }
    return places;
}

static void add_overhead(Arena *arena, Sizes *sizes, const char *input, uint64_t size, uint64_t counted)
{
    if (size > counted)
        VEC_PUSH(arena, &sizes->items, (SizeItem){{NULL, input}, size - counted});
}

// `input` is the name for all of it, if it is an object.
static void measure_sections(Arena *arena, Sizes *sizes, const veld_file *file, const char *input,
                             OriginList origins)
{
    Cursor inputs = sorted(arena, origins), symbols = sorted(arena, symbol_places(arena, file));
    uint64_t counted = 0;
    for (size_t i = 0; i < file->section_count; i++) {
        const veld_section *section = file->sections[i];
        for (uint64_t offset = 0, until; offset < section->size; offset = until) {
            until = section->size;
            SizeItem item = {{section->name, input ? input : owner_at(&inputs, section, offset, &until)}};
            item.names[BY_SYMBOL] = owner_at(&symbols, section, offset, &until);
            item.file_size = section->data ? until - offset : 0;
            item.memory_size = section->flags & VELD_SECTION_READ ? until - offset : 0;
            counted += item.file_size;
            VEC_PUSH(arena, &sizes->items, item);
        }
    }
    add_overhead(arena, sizes, input, file->size, counted);
}

// The slices of a universal file may be archives themselves.
static void measure_members(Arena *arena, Sizes *sizes, const veld_file *file)
{
    uint64_t counted = 0;
    for (size_t i = 0; i < file->member_count; i++) {
        const veld_file *member = file->members[i];
        if (member->kind == VELD_FILE_ARCHIVE)
            measure_members(arena, sizes, member);
        else
            measure_sections(arena, sizes, member, member->name, (OriginList){0});
        counted += member->size;
    }
    add_overhead(arena, sizes, NULL, file->size, counted);
}

Sizes measure_file(Arena *arena, const veld_file *file, OriginList origins)
{
    Sizes sizes = {file->name, .knows_inputs = origins.count || file->kind == VELD_FILE_ARCHIVE};
    if (file->kind == VELD_FILE_ARCHIVE)
        measure_members(arena, &sizes, file);
    else
        measure_sections(arena, &sizes, file, NULL, origins);
    return sizes;
}

const char *size_item_name(const SizeItem *item, Breakdown breakdown)
{
    static const char unknown[][24] = {"[headers and padding]", "[no input]", "[no symbol]"};
    return item->names[breakdown] ? item->names[breakdown] : unknown[breakdown];
}

// ---- Reporting ----

enum { BEFORE, AFTER };

typedef struct {
    const char *name;
    uint64_t file_size[2], memory_size[2];
} Row;

typedef VEC(Row *) RowList;

static const char table_keys[][12] = {"by_section", "by_input", "by_symbol"};

static int64_t change(const uint64_t sizes[2])
{
    return (int64_t)(sizes[AFTER] - sizes[BEFORE]);
}

static uint64_t distance(const uint64_t sizes[2])
{
    return max_u64(sizes[AFTER], sizes[BEFORE]) - min_u64(sizes[AFTER], sizes[BEFORE]);
}

static uint64_t weight(const Row *row)
{
    return max_u64(distance(row->file_size), distance(row->memory_size));
}

static int compare_heaviest_first(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(weight(*(const Row *const *)b), weight(*(const Row *const *)a));
}

static void add_sizes(Row *row, unsigned side, uint64_t file_size, uint64_t memory_size)
{
    row->file_size[side] += file_size;
    row->memory_size[side] += memory_size;
}

// A plain report is a comparison with nothing. The last row stands for all that the limit leaves out.
static RowList make_rows(Arena *arena, const Sizes *const sides[2], Breakdown breakdown, uint64_t most_rows)
{
    NameMap by_name = {0};
    RowList rows = {0};
    for (unsigned side = BEFORE; side <= AFTER; side++) {
        VEC_EACH (item, &sides[side]->items) {
            const char *name = size_item_name(item, breakdown);
            void **known = name_map_at(arena, &by_name, name, strlen(name));
            if (!*known) {
                *known = NEW(arena, Row);
                ((Row *)*known)->name = name;
                VEC_PUSH(arena, &rows, *known);
            }
            add_sizes(*known, side, item->file_size, item->memory_size);
        }
    }
    sort_stable(arena, (void *)rows.items, rows.count, sizeof(Row *), compare_heaviest_first, NULL);
    while (rows.count && !weight(*VEC_LAST(&rows)))
        rows.count--;
    if (!most_rows || rows.count - 1 <= most_rows || !rows.count)
        return rows;
    Row *rest = rows.items[most_rows];
    rest->name = arena_format(arena, "[%llu more]", (unsigned long long)(rows.count - most_rows));
    for (; rows.count > most_rows + 1; rows.count--)
        for (unsigned side = BEFORE; side <= AFTER; side++)
            add_sizes(rest, side, (*VEC_LAST(&rows))->file_size[side], (*VEC_LAST(&rows))->memory_size[side]);
    return rows;
}

static Row total_of(const Sizes *const sides[2])
{
    Row total = {0};
    for (unsigned side = BEFORE; side <= AFTER; side++)
        VEC_EACH (item, &sides[side]->items)
            add_sizes(&total, side, item->file_size, item->memory_size);
    return total;
}

static void print_row(Printer *printer, const Row *row, Breakdown breakdown, bool compares)
{
    Cell name =
        breakdown == BY_SYMBOL ? symbol_cell(printer, "name", row->name) : text_cell("name", row->name);
    Cell cells[] = {signed_cell(printer, "file_change", change(row->file_size)),
                    signed_cell(printer, "memory_change", change(row->memory_size)),
                    number_cell(printer, "file_size", row->file_size[AFTER]),
                    number_cell(printer, "memory_size", row->memory_size[AFTER]), name};
    size_t skipped = compares ? 0 : 2;
    add_row(printer, cells + skipped, COUNT_OF(cells) - skipped);
}

static void print_report(Printer *printer, const Sizes *const sides[2], bool compares, uint64_t most_rows)
{
    Row total = total_of(sides);
    print_field(printer, number_cell(printer, "file_size", total.file_size[AFTER]));
    print_field(printer, number_cell(printer, "memory_size", total.memory_size[AFTER]));
    if (compares) {
        print_field(printer, signed_cell(printer, "file_change", change(total.file_size)));
        print_field(printer, signed_cell(printer, "memory_change", change(total.memory_size)));
    }
    for (Breakdown breakdown = BY_SECTION; breakdown < BREAKDOWN_COUNT; breakdown++) {
        if (breakdown == BY_INPUT && (!sides[BEFORE]->knows_inputs || !sides[AFTER]->knows_inputs))
            continue;
        RowList rows = make_rows(printer->arena, sides, breakdown, most_rows);
        begin_table(printer, table_keys[breakdown]);
        VEC_EACH (row, &rows)
            print_row(printer, *row, breakdown, compares);
        end_table(printer);
    }
}

void print_sizes(Printer *printer, const Sizes *sizes, uint64_t most_rows)
{
    print_report(printer, (const Sizes *const[]){&(Sizes){.knows_inputs = true}, sizes}, false, most_rows);
}

void print_size_changes(Printer *printer, const Sizes *before, const Sizes *after, uint64_t most_rows)
{
    print_report(printer, (const Sizes *const[]){before, after}, true, most_rows);
}
