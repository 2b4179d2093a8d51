// Erratum 657417 of the Cortex-A8, after Arm's errata notice. A 32-bit Thumb branch may go astray if it
// straddles two 4 KiB pages, follows another 32-bit instruction, and aims into the first of the pages.
//
// Where a branch aims is known only once it is relocated, so each that straddles gets a veneer in another
// page, and is sent there if it turns out to need it.
#include "elf/arch/arm/arm.h"

#define PAGE (4 * KIB)
#define STRADDLING_OFFSET (PAGE - 2)
#define THUMB_B 0x9000f000U
#define ARM_B 0xea000000U

typedef enum { NO_BRANCH, CONDITIONAL_BRANCH, THUMB_BRANCH, CALL_TO_ARM } BranchForm;

static const InstructionField conditional_branch = {
    {{1, 11, 16}, {12, 6, 0}, {18, 1, 29}, {19, 1, 27}, {20, 1, 10}}};

static BranchForm form_of(uint32_t instruction)
{
    if ((instruction & 0x8000f800) != 0x8000f000)
        return NO_BRANCH;
    if (instruction & 0x10000000)
        return THUMB_BRANCH;
    if (instruction & 0x40000000)
        return CALL_TO_ARM;
    // The last two conditions stand for other instructions.
    return bits_of(instruction, 9, 7) == 7 ? NO_BRANCH : CONDITIONAL_BRANCH;
}

static unsigned instruction_size(const uint8_t *code)
{
    return code[1] >= 0xe8 ? 4 : 2;
}

// Whether a Thumb instruction starts at `offset`, and no other kind of contents before `end`. Only decoding
// from the last mapping symbol can tell.
static bool starts_instruction(const Link *link, const InputSection *section, uint64_t offset, uint64_t end)
{
    const InputFile *file = link->files[section->file];
    uint64_t start = 0;
    char kind = 0;
    for (uint32_t i = 1; i < file->first_global; i++) {
        uint64_t value = file->symbols[i].value;
        if (value >= end || value < start || symbol_header_index(link, file, i) != section->index)
            continue;
        const char *name = file_symbol_name(file, i);
        if (name[0] != '$' || !name[1] || (name[2] && name[2] != '.'))
            continue;
        if (value > offset && name[1] != 't')
            return false;
        if (value <= offset) {
            start = value;
            kind = name[1];
        }
    }
    while (kind == 't' && start < offset)
        start += instruction_size(section->data + start);
    return kind == 't' && start == offset;
}

void arm_find_errata(const Link *link, const InputSection *section, DetourVisitor visit, void *context)
{
    uint64_t first = (STRADDLING_OFFSET - section_address(link, section)) % PAGE;
    for (uint64_t offset = first; offset + 4 <= section->size; offset += PAGE) {
        const uint8_t *code = section->data + offset;
        if (form_of(load_le32(code)) == NO_BRANCH)
            continue;
        // What comes before a section's start is not known here.
        if (offset < 4 ? starts_instruction(link, section, offset, offset + 4)
                       : instruction_size(code - 4) == 4 &&
                             starts_instruction(link, section, offset - 4, offset + 4))
            visit(context, offset);
    }
}

// Whether a relocated branch aims into its first page. `distance` counts from the branch itself.
static bool aims_into_first_page(uint32_t instruction, int64_t *distance)
{
    BranchForm form = form_of(instruction);
    *distance = (form == CONDITIONAL_BRANCH ? field_extract(&conditional_branch, instruction)
                                            : thumb_branch_extract(instruction)) +
                (form == CALL_TO_ARM ? 2 : 4);
    return form != NO_BRANCH && *distance < 2 && *distance >= -(int64_t)STRADDLING_OFFSET;
}

// The veneer is a Thumb branch and then an Arm one, of which at most one is used.
void arm_adapt_detour(uint8_t *veneer, uint64_t distance_to_branch)
{
    uint32_t instruction = load_le32(veneer);
    int64_t distance;
    store_le32(veneer, 0);
    if (!aims_into_first_page(instruction, &distance))
        return;
    uint64_t onward = distance_to_branch + (uint64_t)distance;
    if (form_of(instruction) == CALL_TO_ARM)
        store_le32(veneer + 4, ARM_B | bits_of(onward - 12, 25, 2));
    else
        store_le32(veneer, thumb_branch_insert(THUMB_B, onward - 4));
}

void arm_enter_detour(uint8_t *code, uint64_t distance_to_veneer)
{
    uint32_t instruction = load_le32(code);
    int64_t distance;
    if (!aims_into_first_page(instruction, &distance))
        return;
    BranchForm form = form_of(instruction);
    // A call to Arm code counts from the word that holds its second half, and goes to the veneer's second
    // word.
    uint64_t operand = form == CALL_TO_ARM ? distance_to_veneer + 2 : distance_to_veneer - 4;
    store_le32(code, form == CONDITIONAL_BRANCH
                         ? (uint32_t)field_insert(&conditional_branch, instruction, operand, 0)
                         : thumb_branch_insert(instruction, operand));
}

uint32_t arm_detour_reach(const uint8_t *code)
{
    return form_of(load_le32(code)) == CONDITIONAL_BRANCH ? 1U << 20 : 1U << 24;
}
