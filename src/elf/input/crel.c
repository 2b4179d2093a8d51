#include "elf/input/crel.h"

#include "base/reader.h"
#include "elf/target.h"

// The header's low bits; the count is above them.
enum { HEADER_SHIFT_MASK = 3, HEADER_HAS_ADDENDS = 4, HEADER_COUNT_SHIFT = 3 };
// The low bits of a record's first byte; the offset's step starts above them.
enum { SYMBOL_CHANGES = 1, TYPE_CHANGES = 2, ADDEND_CHANGES = 4 };

const char *expand_crel(const Link *link, Arena *arena, Bytes bytes, InputSection *section)
{
    Reader reader = reader_over(bytes, false);
    uint64_t header = read_uleb128(&reader), count = header >> HEADER_COUNT_SHIFT;
    bool has_addends = header & HEADER_HAS_ADDENDS;
    if (count > min_u64(reader.left, UINT32_MAX))
        return "holds more relocations than it has room for";
    if (count && has_addends != link->target->has_addends)
        return "holds CREL records whose addends are not where this target keeps them";

    unsigned size = elf_reloc_size(link->form, has_addends), flag_bits = has_addends ? 3 : 2;
    uint8_t *table = arena_alloc(arena, count * size + 1, 8);
    uint64_t offset = 0, addend = 0;
    ElfReloc reloc = {0};
    for (uint64_t i = 0; i < count; i++) {
        uint64_t first = read_uint(&reader, 1);
        offset += (first & 0x7f) >> flag_bits;
        if (first & 0x80)
            offset += read_uleb128(&reader) << (7 - flag_bits);
        if (first & SYMBOL_CHANGES)
            reloc.symbol += (uint32_t)read_sleb128(&reader);
        if (first & TYPE_CHANGES)
            reloc.type += (uint32_t)read_sleb128(&reader);
        if (has_addends && (first & ADDEND_CHANGES))
            addend += (uint64_t)read_sleb128(&reader);
        reloc.offset = offset << (header & HEADER_SHIFT_MASK);
        reloc.addend = (int64_t)addend;
        elf_encode_reloc(link->form, has_addends, &reloc, table + i * size);
    }
    section->relocs = table;
    section->reloc_count = (uint32_t)count;
    return reader.overrun ? "is truncated" : NULL;
}
