// Two errata of the Cortex-A53, after Arm's errata notice. Each needs certain instructions in a row, so
// moving the last of them elsewhere avoids it. Where the notice is intricate, this errs towards moving.
#include "elf/arch/aarch64/aarch64.h"

#define ZERO_REGISTER 31

static bool is_memory_access(uint32_t instruction)
{
    return (instruction & 0x0a000000) == 0x08000000;
}

static bool has_unsigned_offset(uint32_t instruction)
{
    return (instruction & 0x3b000000) == 0x39000000;
}

// Only the plainest loads are recognised. A prefetch has their form, but loads nothing.
static bool loads_register(uint32_t instruction, uint32_t reg)
{
    return (instruction & 0x3fc00000) == 0x39400000 && bits_of(instruction, 4, 0) == reg;
}

static bool is_branch(uint32_t instruction)
{
    return (instruction & 0x7c000000) == 0x14000000 || (instruction & 0x7c000000) == 0x34000000 ||
           (instruction & 0xfe000000) == 0x54000000 || (instruction & 0xfe000000) == 0xd6000000;
}

// Mapping symbols tell code from the constants within it.
static bool is_code(const Link *link, const InputSection *section, uint64_t start, uint64_t end)
{
    const InputFile *file = link->files[section->file];
    const ElfSymbol *latest = NULL;
    for (uint32_t i = 1; i < file->first_global; i++) {
        const ElfSymbol *symbol = &file->symbols[i];
        if (symbol->value >= end || symbol_header_index(link, file, i) != section->index)
            continue;
        const char *name = file_symbol_name(file, i);
        if (name[0] != '$' || (name[1] != 'x' && name[1] != 'd') || (name[2] && name[2] != '.'))
            continue;
        if (symbol->value > start && name[1] == 'd')
            return false;
        if (symbol->value <= start && (!latest || symbol->value >= latest->value))
            latest = symbol;
    }
    return !latest || name_in_table(file->symbol_names, latest->name)[1] == 'x';
}

// 843419: an ADRP in the last two words of a page, a memory access, perhaps one more instruction, and an
// access that uses the ADRP's result. Returns the distance to that last one, or 0.
static uint64_t match_page_sequence(const uint8_t *code, uint64_t room)
{
    uint32_t page = load_le32(code), reg = bits_of(page, 4, 0), second = load_le32(code + 4);
    if (!is_adrp(page) || !is_memory_access(second) || loads_register(second, reg))
        return 0;
    for (uint64_t distance = 8; distance <= 12 && distance + 4 <= room; distance += 4) {
        uint32_t instruction = load_le32(code + distance);
        if (has_unsigned_offset(instruction) && bits_of(instruction, 9, 5) == reg)
            return distance;
        if (is_branch(instruction))
            break;
    }
    return 0;
}

// 835769: a memory access and then a 64-bit multiply-accumulate that does not wait for it.
static bool is_multiply_sequence(uint32_t first, uint32_t second)
{
    uint32_t operation = bits_of(second, 23, 21), addend = bits_of(second, 14, 10);
    return (second & 0xff000000) == 0x9b000000 && (operation == 0 || operation == 1 || operation == 5) &&
           addend != ZERO_REGISTER && is_memory_access(first) && !loads_register(first, addend) &&
           !loads_register(first, bits_of(second, 9, 5)) && !loads_register(first, bits_of(second, 20, 16));
}

void find_errata(const Link *link, const InputSection *section, DetourVisitor visit, void *context)
{
    uint64_t address = section_address(link, section), size = section->size;
    if (address % 4)
        return;
    for (uint64_t end = 4 * KIB - address % (4 * KIB);
         link->options->fix_cortex_a53_843419 && end + 4 <= size; end += 4 * KIB) {
        for (uint64_t offset = end < 8 ? 0 : end - 8; offset < end && offset + 12 <= size; offset += 4) {
            uint64_t distance = match_page_sequence(section->data + offset, size - offset);
            if (distance && is_code(link, section, offset, offset + distance + 4))
                visit(context, offset + distance);
        }
    }
    for (uint64_t offset = 4; link->options->fix_cortex_a53_835769 && offset + 4 <= size; offset += 4)
        if (is_multiply_sequence(load_le32(section->data + offset - 4), load_le32(section->data + offset)) &&
            is_code(link, section, offset - 4, offset + 4))
            visit(context, offset);
}
