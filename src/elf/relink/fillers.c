#include "elf/relink/fillers.h"

#include "elf/synthetic/record_buffer.h"
#include "elf/target.h"

#define TRAP 0xcc // int3; elsewhere zeros are no instruction
#define SMALLEST_UNIT 17
#define RANGE_SIZE 16

typedef enum { ZEROS, FRAME, DEBUG_FRAME, UNIT, LINES, RANGES, LISTS, ADDRESSES, OFFSETS, NAMES } FillerKind;

static const Filler fillers[] = {
    {".eh_frame", 16, FRAME},
    {".debug_frame", 16, DEBUG_FRAME},
    {".debug_info", SMALLEST_UNIT, UNIT},
    {".debug_abbrev", 1, ZEROS},
    {".debug_line", 25, LINES},
    {".debug_aranges", 2 * RANGE_SIZE, RANGES},
    {".debug_rnglists", 12, LISTS},
    {".debug_loclists", 12, LISTS},
    {".debug_addr", 8, ADDRESSES},
    {".debug_str_offsets", 8, OFFSETS},
    {".debug_ranges", 1, ZEROS},
    {".debug_loc", 1, ZEROS},
    {".debug_pubnames", 18, NAMES},
    {".debug_pubtypes", 18, NAMES},
    {".debug_gnu_pubnames", 18, NAMES},
    {".debug_gnu_pubtypes", 18, NAMES},
};

const Filler *filler_by_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(fillers); i++)
        if (same_text(name, fillers[i].name))
            return &fillers[i];
    return NULL;
}

static void put_bytes(RecordBuffer *out, const char *bytes, size_t size)
{
    text_append(out->link->arena, &out->bytes, bytes, size);
}

#define PUT_BYTES(out, literal) put_bytes(out, literal, sizeof(literal) - 1)

// A unit with no entry at all ends GNU addr2line's search. This one is a partial unit, which nothing
// imports, whose only attribute is a block that covers the rest of the gap. LLVM's verifier accepts a
// partial unit only if its header says so, which takes version 5 and DW_UT_partial.
static void put_unit(Relink *relink, RecordBuffer *out, uint64_t size)
{
    PUT_BYTES(out, "\x05\0\x03\x08");
    record_put(out, relink->state.header.filler_abbreviations - 1, 4);
    PUT_BYTES(out, "\x01");
    record_put(out, size - SMALLEST_UNIT, 4);
}

// A version 4 header with no files, and a program of one vendor's opcode, whose operand is the rest.
static void put_lines(RecordBuffer *out, uint64_t size)
{
    PUT_BYTES(out, "\x04\0\x08\0\0\0\x01\x01\x01\0\x01\x01\0\0\0");
    uint64_t length = size - out->bytes.count - 5;
    for (int i = 0; i < 5; i++, length >>= 7)
        record_put(out, (length & 0x7f) | (i < 4 ? 0x80 : 0), 1);
    PUT_BYTES(out, "\xff");
}

// Ranges of one byte at address 0, as dead code has. A pair of zeros would end the set early.
static void put_ranges(RecordBuffer *out, uint64_t size)
{
    PUT_BYTES(out, "\x02\0\0\0\0\0\x08\0\0\0\0\0");
    while (out->bytes.count + RANGE_SIZE < size) {
        record_put(out, 0, 8);
        record_put(out, 1, 8);
    }
}

static void write_filler(Relink *relink, FillerKind kind, uint64_t offset, uint64_t size)
{
    RecordBuffer out = {relink->link};
    if (kind != ZEROS)
        record_put(&out, size - 4, 4);
    switch (kind) {
    case FRAME:
    case DEBUG_FRAME:
        // A CIE: version 1, no augmentation, the usual factors and return register, and then no-ops.
        record_put(&out, kind == FRAME ? 0 : UINT32_MAX, 4);
        PUT_BYTES(&out, "\x01\0\x01\x78\x10");
        break;
    case UNIT:
        put_unit(relink, &out, size);
        break;
    case LINES:
        put_lines(&out, size);
        break;
    case RANGES:
        put_ranges(&out, size);
        break;
    case LISTS:
    case ADDRESSES:
        PUT_BYTES(&out, "\x05\0\x08\0");
        break;
    case OFFSETS:
        PUT_BYTES(&out, "\x05\0\0\0");
        break;
    case NAMES:
        PUT_BYTES(&out, "\x02\0");
        break;
    case ZEROS:
        break;
    }
    patch_write(&relink->output, offset, out.bytes.items, out.bytes.count);
    // A unit hides what was there, which spares writing most of an object's debug data twice.
    if (kind != UNIT)
        patch_fill(&relink->output, offset + out.bytes.count, 0, size - out.bytes.count);
}

static void need_filler_abbreviations(Relink *relink)
{
    // Code 1: DW_TAG_partial_unit, no children, DW_AT_const_value as DW_FORM_block4.
    static const uint8_t table[] = {1, 0x3c, 0, 0x1c, 0x04, 0, 0, 0};
    if (relink->state.header.filler_abbreviations)
        return;
    Space *space = space_named(relink, ".debug_abbrev");
    Range taken = space_take(relink, space, sizeof table, 1);
    patch_write(&relink->output, space->stored.file_offset + taken.offset, table, sizeof table);
    relink->state.header.filler_abbreviations = taken.offset + 1;
}

// gdb wants each set in .debug_aranges to name a unit of its own, so each gap there gets an empty one.
static void renew_filler_units(Relink *relink, const Space *ranges)
{
    Range *units = &relink->state.header.filler_units;
    uint64_t size = (uint64_t)(ranges->holes.count - 1) * SMALLEST_UNIT;
    if (size <= units->size)
        return;
    Space *info = space_named(relink, ".debug_info");
    need_filler_abbreviations(relink);
    space_free(relink, info, units->offset, units->size);
    *units = space_take(relink, info, 2 * size, 1);
    for (uint64_t done = 0; done < units->size; done += SMALLEST_UNIT)
        write_filler(relink, UNIT, info->stored.file_offset + units->offset + done, SMALLEST_UNIT);
}

// A file symbol with no name, which tools do not list.
static void fill_symbols(Relink *relink, uint64_t offset, uint64_t size)
{
    const ElfSymbol nothing = {.info = elf_symbol_info(STB_LOCAL, STT_FILE), .section = SHN_ABS};
    for (uint64_t done = 0; done < size; done += sizeof nothing)
        patch_write(&relink->output, offset + done, &nothing, sizeof nothing);
}

// The members of an ordered section of code, such as .init, may run on into each other.
static void fill_with_no_ops(Relink *relink, uint64_t offset, uint64_t size)
{
    Bytes no_op = relink->link->target->code_fill;
    for (uint64_t done = 0; done < size; done += no_op.size)
        patch_write(&relink->output, offset + done, no_op.data, min_u64(no_op.size, size - done));
}

static void fill_space(Relink *relink, const Space *space)
{
    const Filler *filler = filler_by_name(space->name);
    uint64_t base = space->stored.file_offset;
    bool is_code = space->stored.flags & SHF_EXECINSTR;
    uint8_t byte = is_code && relink->link->target->machine == EM_X86_64 ? TRAP : 0;
    VEC_EACH (gap, &space->padding) {
        if (is_code && space->is_reordered)
            fill_with_no_ops(relink, base + gap->start, gap->end - gap->start);
        else
            patch_fill(&relink->output, base + gap->start, byte, gap->end - gap->start);
    }
    for (uint32_t i = 0; i + 1 < space->holes.count; i++) {
        const OpenHole *hole = &space->holes.items[i];
        uint64_t size = hole->end - hole->start;
        if (filler &&
            (size < filler->smallest || size > INT32_MAX || (filler->kind == RANGES && size % RANGE_SIZE)))
            give_up(relink, "a gap in %s cannot be filled", space->name);
        else if (hole->is_new && filler)
            write_filler(relink, filler->kind, base + hole->start, size);
        else if (hole->is_new && space->stored.type == SHT_SYMTAB)
            fill_symbols(relink, base + hole->start, size);
        else if (hole->is_new)
            patch_fill(&relink->output, base + hole->start, byte, size);
        if (filler && filler->kind == RANGES)
            patch_store(&relink->output, base + hole->start + 6,
                        relink->state.header.filler_units.offset + (uint64_t)i * SMALLEST_UNIT, 4);
    }
    if (filler && filler->kind == FRAME)
        patch_store(&relink->output, base + space_end(space), 0, 4);
}

void fill_holes(Relink *relink)
{
    const Space *first = relink->spaces + 1,
                *end = relink->spaces + state_count(&relink->state, TABLE_OUTPUTS);
    for (const Space *space = first; space < end; space++) {
        const Filler *filler = space->holes.count > 1 ? filler_by_name(space->name) : NULL;
        if (filler && filler->kind == UNIT)
            need_filler_abbreviations(relink);
        if (filler && filler->kind == RANGES)
            renew_filler_units(relink, space);
    }
    for (const Space *space = first; space < end; space++)
        if (space->is_open && space->stored.type != SHT_NOBITS)
            fill_space(relink, space);
}
