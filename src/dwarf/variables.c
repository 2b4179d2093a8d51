#include "dwarf/variables.h"

enum {
    DW_OP_addr = 0x03,
    DW_OP_const4u = 0x0c,
    DW_OP_const8u = 0x0e,
    DW_OP_addrx = 0xa1,
    DW_OP_constx = 0xa2,
    DW_OP_GNU_addr_index = 0xfb,
    DW_OP_GNU_const_index = 0xfc,
};

typedef struct {
    DwarfAttribute location, declaration, file, line, column;
} Variable;

// Fills in what is still missing.
static void read_attributes(DwarfEntries *entries, Variable *variable)
{
    for (DwarfAttribute attribute; dwarf_next_attribute(entries, &attribute);) {
        uint64_t name = attribute.name;
        DwarfAttribute *field = name == DW_AT_location      ? &variable->location
                                : name == DW_AT_decl_file   ? &variable->file
                                : name == DW_AT_decl_line   ? &variable->line
                                : name == DW_AT_decl_column ? &variable->column
                                : name == DW_AT_specification || name == DW_AT_abstract_origin
                                    ? &variable->declaration
                                    : NULL;
        if (field && !field->form)
            *field = attribute;
    }
}

// The constant that the expression starts with is an address, or an offset among thread-local variables.
static bool read_address(const DwarfUnit *unit, const DwarfAttribute *location, uint64_t *address)
{
    if (!location->size)
        return false;
    DwarfCursor cursor = dwarf_cursor(unit->data, DWARF_INFO, location->value);
    cursor.reader.left = min_u64(cursor.reader.left, location->size);
    uint64_t operation = read_uint(&cursor.reader, 1);
    if (operation == DW_OP_addrx || operation == DW_OP_constx || operation == DW_OP_GNU_addr_index ||
        operation == DW_OP_GNU_const_index)
        return dwarf_indexed_address(unit, read_uleb128(&cursor.reader), address);
    unsigned size = operation == DW_OP_addr      ? unit->address_size
                    : operation == DW_OP_const4u ? 4
                    : operation == DW_OP_const8u ? 8
                                                 : 0;
    *address = size ? dwarf_read_relocated(&cursor, size) : 0;
    return size && !cursor.reader.overrun;
}

// A definition that follows a declaration gives only the parts of its position that differ.
static void inherit_position(const DwarfUnit *unit, Variable *variable)
{
    uint64_t offset;
    if (!variable->declaration.form || !dwarf_reference(unit, &variable->declaration, &offset))
        return;
    DwarfEntries declaration = dwarf_entries(unit, offset);
    if (dwarf_next_entry(&declaration))
        read_attributes(&declaration, variable);
}

void dwarf_read_variables(Arena *arena, DwarfUnit *unit, const TextList *files, DwarfLineList *rows)
{
    dwarf_index_abbreviations(arena, unit);
    for (DwarfEntries entries = dwarf_entries(unit, unit->first_entry); dwarf_next_entry(&entries);) {
        if (entries.tag != DW_TAG_variable)
            continue;
        Variable variable = {0};
        uint64_t address;
        read_attributes(&entries, &variable);
        if (!read_address(unit, &variable.location, &address))
            continue;
        inherit_position(unit, &variable);
        if (!variable.line.value || variable.file.value >= files->count || !files->items[variable.file.value])
            continue;
        SourcePosition source = {files->items[variable.file.value], (uint32_t)variable.line.value,
                                 (uint32_t)variable.column.value};
        VEC_PUSH(arena, rows, (DwarfLine){address, address + 1, source});
    }
}
