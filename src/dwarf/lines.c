#include "dwarf/lines.h"

#include "base/bisect.h"
#include "base/file.h"
#include "base/sort.h"

enum {
    DW_LNS_copy = 1,
    DW_LNS_advance_pc,
    DW_LNS_advance_line,
    DW_LNS_set_file,
    DW_LNS_set_column,
    DW_LNS_const_add_pc = 8,
    DW_LNS_fixed_advance_pc,
};
enum { DW_LNE_end_sequence = 1, DW_LNE_set_address };
enum { DW_LNCT_path = 1, DW_LNCT_directory_index };

typedef struct {
    Arena *arena;
    DwarfCursor cursor;
    DwarfUnit unit; // with the table's own version and offset size
    uint8_t instruction_size, line_range, first_special_opcode;
    int line_base;
    const uint8_t *operand_counts; // of the standard opcodes, from 1
    TextList directories, *files;
} LineTable;

// ---- The header ----

static const char *path_within(const LineTable *table, uint64_t directory, const char *name)
{
    if (!name || directory >= table->directories.count || !table->directories.items[directory])
        return name;
    while (starts_with(name, "./"))
        name += 2;
    const char *base = table->directories.items[directory];
    return same_text(name, ".") ? base : path_join(table->arena, base, name);
}

// Before version 5, the compiler's directory is number 0 without being listed, and files count from 1.
static void read_plain_lists(LineTable *table)
{
    Reader *reader = &table->cursor.reader;
    const char *compiler_directory = dwarf_string(&table->unit, DWARF_INFO, &table->unit.directory);
    VEC_PUSH(table->arena, &table->directories, compiler_directory);
    for (const char *name; *(name = read_text(reader));) {
        const char *path = path_within(table, 0, name);
        VEC_PUSH(table->arena, &table->directories, path);
    }
    VEC_PUSH(table->arena, table->files, NULL);
    for (const char *name; *(name = read_text(reader));) {
        const char *path = path_within(table, read_uleb128(reader), name);
        VEC_PUSH(table->arena, table->files, path);
        read_uleb128(reader); // time
        read_uleb128(reader); // size
    }
}

// From version 5 on, a list starts by describing the fields of its entries.
static void read_described_list(LineTable *table, TextList *list)
{
    Reader *reader = &table->cursor.reader;
    uint64_t field_count = read_uint(reader, 1);
    Reader description = *reader;
    for (uint64_t i = 0; i < 2 * field_count; i++)
        read_uleb128(reader);
    uint64_t count = read_uleb128(reader);
    for (count = min_u64(count, reader->left); count && !reader->overrun; count--) {
        Reader fields = description;
        const char *name = NULL;
        uint64_t directory = 0;
        for (uint64_t i = 0; i < field_count; i++) {
            DwarfAttribute field = {read_uleb128(&fields)};
            field.form = read_uleb128(&fields);
            dwarf_read_form(&table->cursor, &table->unit, &field);
            if (field.name == DW_LNCT_path)
                name = dwarf_string(&table->unit, DWARF_LINE, &field);
            else if (field.name == DW_LNCT_directory_index)
                directory = field.value;
        }
        const char *path = path_within(table, directory, name);
        VEC_PUSH(table->arena, list, path);
    }
}

// Leaves the cursor at the program.
static bool read_header(LineTable *table)
{
    Reader *reader = &table->cursor.reader;
    uint16_t version = table->unit.version = (uint16_t)read_uint(reader, 2);
    if (version < 2 || version > 5)
        return false;
    reader_skip(reader, version >= 5 ? 2 : 0); // the sizes of addresses and segment selectors
    uint64_t header_size = read_uint(reader, table->unit.offset_size);
    Reader program = *reader;
    reader_skip(&program, header_size);

    table->instruction_size = (uint8_t)read_uint(reader, 1);
    reader_skip(reader, version >= 4 ? 2 : 1); // operations per instruction, and default_is_stmt
    table->line_base = (int)sign_extend(read_uint(reader, 1), 8);
    table->line_range = (uint8_t)read_uint(reader, 1);
    table->first_special_opcode = (uint8_t)read_uint(reader, 1);
    if (!table->line_range || !table->first_special_opcode)
        return false;
    table->operand_counts = reader_skip(reader, table->first_special_opcode - 1U);
    if (version >= 5) {
        read_described_list(table, &table->directories);
        read_described_list(table, table->files);
    } else {
        read_plain_lists(table);
    }
    bool is_whole = !reader->overrun;
    *reader = program;
    return is_whole;
}

// ---- The program ----

typedef struct {
    uint64_t address, file, line, column;
    bool has_open_row; // the last of the list, which ends where the next starts
} LineState;

static void close_row(LineState *state, DwarfLineList *lines)
{
    if (state->has_open_row)
        VEC_LAST(lines)->end = state->address;
    state->has_open_row = false;
}

static void add_row(const LineTable *table, LineState *state, DwarfLineList *lines)
{
    close_row(state, lines);
    // Line 0 marks code that no one line gave rise to.
    if (!state->line || state->file >= table->files->count || !table->files->items[state->file])
        return;
    SourcePosition source = {table->files->items[state->file], (uint32_t)state->line,
                             (uint32_t)state->column};
    VEC_PUSH(table->arena, lines, (DwarfLine){state->address, state->address, source});
    state->has_open_row = true;
}

static void run_extended_opcode(LineTable *table, LineState *state, DwarfLineList *lines)
{
    uint64_t size = read_uleb128(&table->cursor.reader);
    DwarfCursor operands = table->cursor;
    if (!size || !reader_skip(&table->cursor.reader, size))
        return;
    uint64_t opcode = read_uint(&operands.reader, 1);
    if (opcode == DW_LNE_end_sequence) {
        close_row(state, lines);
        *state = (LineState){.file = 1, .line = 1};
    } else if (opcode == DW_LNE_set_address && is_power_of_two(size - 1) && size - 1 <= 8) {
        state->address = dwarf_read_relocated(&operands, (unsigned)size - 1);
    }
}

static uint64_t address_step(const LineTable *table, unsigned special_opcode)
{
    return (uint64_t)((special_opcode - table->first_special_opcode) / table->line_range) *
           table->instruction_size;
}

static void run_standard_opcode(LineTable *table, unsigned opcode, LineState *state, DwarfLineList *lines)
{
    Reader *reader = &table->cursor.reader;
    switch (opcode) {
    case DW_LNS_copy:
        add_row(table, state, lines);
        break;
    case DW_LNS_advance_pc:
        state->address += read_uleb128(reader) * table->instruction_size;
        break;
    case DW_LNS_advance_line:
        state->line += (uint64_t)read_sleb128(reader);
        break;
    case DW_LNS_set_file:
        state->file = read_uleb128(reader);
        break;
    case DW_LNS_set_column:
        state->column = read_uleb128(reader);
        break;
    case DW_LNS_const_add_pc:
        state->address += address_step(table, UINT8_MAX);
        break;
    case DW_LNS_fixed_advance_pc:
        state->address += (uint16_t)dwarf_read_relocated(&table->cursor, 2);
        break;
    default:
        for (unsigned i = 0; i < table->operand_counts[opcode - 1]; i++)
            read_uleb128(reader);
    }
}

static void run_program(LineTable *table, DwarfLineList *lines)
{
    LineState state = {.file = 1, .line = 1};
    while (table->cursor.reader.left) {
        unsigned opcode = (unsigned)read_uint(&table->cursor.reader, 1);
        if (opcode >= table->first_special_opcode) {
            state.address += address_step(table, opcode);
            state.line +=
                (uint64_t)table->line_base + (opcode - table->first_special_opcode) % table->line_range;
            add_row(table, &state, lines);
        } else if (opcode) {
            run_standard_opcode(table, opcode, &state, lines);
        } else {
            run_extended_opcode(table, &state, lines);
        }
    }
}

uint64_t dwarf_read_lines(Arena *arena, const DwarfUnit *unit, TextList *files, DwarfLineList *lines)
{
    if (!unit->line_table.form)
        return 0;
    LineTable table = {arena, dwarf_cursor(unit->data, DWARF_LINE, unit->line_table.value), *unit,
                       .files = files};
    table.unit.offset_size = dwarf_enter_contribution(&table.cursor.reader);
    uint64_t size = table.cursor.reader.left;
    if (read_header(&table) && lines)
        run_program(&table, lines);
    return size;
}

// ---- Searching ----

static int compare_lines(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const DwarfLine *)a)->start, ((const DwarfLine *)b)->start);
}

void dwarf_sort_lines(Arena *arena, DwarfLineList *lines)
{
    sort_stable(arena, lines->items, lines->count, sizeof(DwarfLine), compare_lines, NULL);
}

SourcePosition dwarf_find_line(const DwarfLineList *sorted, uint64_t address, bool wants_first_row)
{
    uint32_t index = 0;
    BISECT(index, sorted->count, sorted->items[index].start <= address);
    if (!index || address >= sorted->items[index - 1].end)
        return (SourcePosition){0};
    while (wants_first_row && index > 1 && sorted->items[index - 2].start == address)
        index--;
    return sorted->items[index - 1].source;
}
