#include "dwarf/ranges.h"

typedef struct {
    const DwarfUnit *unit;
    DwarfRangeVisitor visit;
    void *context;
    uint64_t base;
} Walk;

// Before version 5: pairs of offsets from the base. A first of all ones makes the second the new base.
static bool visit_pairs(Walk *walk, uint64_t offset)
{
    unsigned size = walk->unit->address_size;
    DwarfCursor cursor = dwarf_cursor(walk->unit->data, DWARF_RANGES, offset);
    for (;;) {
        uint64_t start = dwarf_read_relocated(&cursor, size), end = dwarf_read_relocated(&cursor, size);
        if (cursor.reader.overrun || (!start && !end))
            return !cursor.reader.overrun;
        if (start == UINT64_MAX >> (64 - 8 * size))
            walk->base = end;
        else
            walk->visit(walk->context, walk->base + start, walk->base + end);
    }
}

static uint64_t read_address(const DwarfUnit *unit, DwarfCursor *cursor, bool is_indexed)
{
    uint64_t address = 0;
    if (!is_indexed)
        return dwarf_read_relocated(cursor, unit->address_size);
    if (!dwarf_indexed_address(unit, read_uleb128(&cursor->reader), &address))
        cursor->reader.overrun = true;
    return address;
}

static bool visit_list(Walk *walk, uint64_t offset)
{
    DwarfCursor cursor = dwarf_cursor(walk->unit->data, DWARF_RNGLISTS, offset);
    Reader *reader = &cursor.reader;
    for (uint64_t kind; (kind = read_uint(reader, 1)) != DW_RLE_end_of_list;) {
        if (kind > DW_RLE_start_length)
            return false;
        bool is_indexed = kind < DW_RLE_offset_pair;
        uint64_t start = kind == DW_RLE_offset_pair ? walk->base + read_uleb128(reader)
                                                    : read_address(walk->unit, &cursor, is_indexed);
        if (kind == DW_RLE_base_address || kind == DW_RLE_base_addressx) {
            walk->base = start;
            continue;
        }
        uint64_t end = kind == DW_RLE_start_end || kind == DW_RLE_startx_endx
                           ? read_address(walk->unit, &cursor, is_indexed)
                           : (kind == DW_RLE_offset_pair ? walk->base : start) + read_uleb128(reader);
        if (reader->overrun)
            return false;
        walk->visit(walk->context, start, end);
    }
    return !reader->overrun;
}

// A table at the unit's base holds each list's offset from that base.
static bool visit_indexed_list(Walk *walk, uint64_t index)
{
    const DwarfUnit *unit = walk->unit;
    Reader table = dwarf_cursor(unit->data, DWARF_RNGLISTS, unit->rnglists_base).reader;
    if (index >= table.left / unit->offset_size)
        return false;
    reader_skip(&table, index * unit->offset_size);
    return visit_list(walk, unit->rnglists_base + read_uint(&table, unit->offset_size));
}

bool dwarf_visit_unit_ranges(const DwarfUnit *unit, DwarfRangeVisitor visit, void *context)
{
    Walk walk = {unit, visit, context};
    if (unit->low_pc.form && !dwarf_address(unit, &unit->low_pc, &walk.base))
        return false;
    if (unit->ranges.form == DW_FORM_rnglistx)
        return visit_indexed_list(&walk, unit->ranges.value);
    if (unit->ranges.form)
        return (unit->version < 5 ? visit_pairs : visit_list)(&walk, unit->ranges.value);
    if (!unit->low_pc.form || !unit->high_pc.form)
        return true;
    // Unless it is an address, it is the length.
    uint64_t end;
    if (!dwarf_address(unit, &unit->high_pc, &end))
        end = walk.base + unit->high_pc.value;
    visit(context, walk.base, end);
    return true;
}
