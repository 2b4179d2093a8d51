#include "pe/arch/arm64.h"

enum {
    ARM64_ADDR32NB = 2,
    ARM64_BRANCH26 = 3,
    ARM64_PAGE = 4,
    ARM64_ADD = 6,
    ARM64_LOAD = 7,
    ARM64_ADDR64 = 14
};

static const uint32_t import_thunk[] = {
    0x90000010, // adrp x16, slot
    0xf9400210, // ldr x16, [x16, :lo12:slot]
    0xd61f0200, // br x16
};

static const uint32_t delay_stub[] = {
    0x90000011, // adrp x17, slot
    0x91000231, // add x17, x17, :lo12:slot
    0x14000000, // b loader
};

static const uint32_t delay_loader[] = {
    0xa9b27bfd, // stp x29, x30, [sp, #-224]!
    0x910003fd, // mov x29, sp
    0xa90107e0, // stp x0, x1, [sp, #16]
    0xa9020fe2, // stp x2, x3, [sp, #32]
    0xa90317e4, // stp x4, x5, [sp, #48]
    0xa9041fe6, // stp x6, x7, [sp, #64]
    0xf9002be8, // str x8, [sp, #80]
    0xad0307e0, // stp q0, q1, [sp, #96]
    0xad040fe2, // stp q2, q3, [sp, #128]
    0xad0517e4, // stp q4, q5, [sp, #160]
    0xad061fe6, // stp q6, q7, [sp, #192]
    0xaa1103e1, // mov x1, x17
    0x90000000, // adrp x0, descriptor
    0x91000000, // add x0, x0, :lo12:descriptor
    0x94000000, // bl helper
    0xaa0003f0, // mov x16, x0
    0xa94107e0, // ldp x0, x1, [sp, #16]
    0xa9420fe2, // ldp x2, x3, [sp, #32]
    0xa94317e4, // ldp x4, x5, [sp, #48]
    0xa9441fe6, // ldp x6, x7, [sp, #64]
    0xf9402be8, // ldr x8, [sp, #80]
    0xad4307e0, // ldp q0, q1, [sp, #96]
    0xad440fe2, // ldp q2, q3, [sp, #128]
    0xad4517e4, // ldp q4, q5, [sp, #160]
    0xad461fe6, // ldp q6, q7, [sp, #192]
    0xa8ce7bfd, // ldp x29, x30, [sp], #224
    0xd61f0200, // br x16
};

// The function's length in instructions and one word of codes: set_fp, save_fplr_x of 224 bytes, end.
static const uint32_t delay_loader_unwind[] = {COUNT_OF(delay_loader) | 1 << 27, 0xe3e49be1};

const PeTarget pe_arm64 = {
    "arm64pe",
    "pei-aarch64-little",
    COFF_MACHINE_ARM64,
    .word_size = 8,
    .unwind_entry_size = 8,
    .address_reloc = ARM64_ADDR64,
    .rva_reloc = ARM64_ADDR32NB,
    .relocs =
        {
            [0] = {PE_RELOC_NOTHING, 0, 0, "ARM64_ABSOLUTE"},
            [1] = {PE_RELOC_ADDRESS_32, 4, 0, "ARM64_ADDR32"},
            [ARM64_ADDR32NB] = {PE_RELOC_RVA, 4, 0, "ARM64_ADDR32NB"},
            [ARM64_BRANCH26] = {PE_RELOC_BRANCH_26, 4, 0, "ARM64_BRANCH26"},
            [ARM64_PAGE] = {PE_RELOC_PAGE, 4, 0, "ARM64_PAGEBASE_REL21"},
            [5] = {PE_RELOC_NEAR, 4, 0, "ARM64_REL21"},
            [ARM64_ADD] = {PE_RELOC_ADD_PAGE_OFFSET, 4, 0, "ARM64_PAGEOFFSET_12A"},
            [ARM64_LOAD] = {PE_RELOC_LOAD_PAGE_OFFSET, 4, 0, "ARM64_PAGEOFFSET_12L"},
            [8] = {PE_RELOC_SECTION_OFFSET, 4, 0, "ARM64_SECREL"},
            [9] = {PE_RELOC_ADD_SECTION_LOW, 4, 0, "ARM64_SECREL_LOW12A"},
            [10] = {PE_RELOC_ADD_SECTION_HIGH, 4, 0, "ARM64_SECREL_HIGH12A"},
            [11] = {PE_RELOC_LOAD_SECTION_LOW, 4, 0, "ARM64_SECREL_LOW12L"},
            [13] = {PE_RELOC_SECTION_NUMBER, 2, 0, "ARM64_SECTION"},
            [ARM64_ADDR64] = {PE_RELOC_ADDRESS_64, 8, 0, "ARM64_ADDR64"},
            [15] = {PE_RELOC_BRANCH_19, 4, 0, "ARM64_BRANCH19"},
            [16] = {PE_RELOC_BRANCH_14, 4, 0, "ARM64_BRANCH14"},
            [17] = {PE_RELOC_RELATIVE_32, 4, 4, "ARM64_REL32"},
        },
    .import_thunk = {import_thunk, sizeof import_thunk, 2, {{0, ARM64_PAGE}, {4, ARM64_LOAD}}},
    .delay_stub = {delay_stub,
                   sizeof delay_stub,
                   3,
                   {{0, ARM64_PAGE}, {4, ARM64_ADD}, {8, ARM64_BRANCH26, 1}}},
    .delay_loader = {delay_loader,
                     sizeof delay_loader,
                     3,
                     {{48, ARM64_PAGE}, {52, ARM64_ADD}, {56, ARM64_BRANCH26, 1}}},
    .delay_loader_unwind = {(const uint8_t *)delay_loader_unwind, sizeof delay_loader_unwind},
    .delay_helper = "__delayLoadHelper2",
};

typedef struct {
    unsigned shift, bits;
} Field;

static const Field immediate_12 = {10, 12}, address_low = {29, 2}, address_high = {5, 19};

static Field branch_field(PeRelocKind kind)
{
    return kind == PE_RELOC_BRANCH_26 ? (Field){0, 26} : (Field){5, kind == PE_RELOC_BRANCH_19 ? 19 : 14};
}

static uint32_t field_in(uint32_t instruction, Field field)
{
    return instruction >> field.shift & ((1U << field.bits) - 1);
}

static void set_field(uint8_t *place, Field field, uint64_t value)
{
    uint32_t mask = ((1U << field.bits) - 1) << field.shift;
    store_le32(place, (load_le32(place) & ~mask) | (value << field.shift & mask));
}

static bool fits(uint64_t value, unsigned bits)
{
    return sign_extend(value, bits) == (int64_t)value;
}

int64_t pe_branch_addend(PeRelocKind kind, const uint8_t *place)
{
    Field field = branch_field(kind);
    return 4 * sign_extend(field_in(load_le32(place), field), field.bits);
}

bool pe_branch_reaches(PeRelocKind kind, uint64_t distance)
{
    return fits(distance, branch_field(kind).bits + 2);
}

const char *pe_set_branch(PeRelocKind kind, uint8_t *place, uint64_t distance)
{
    set_field(place, branch_field(kind), distance >> 2);
    return distance % 4 ? PE_MISALIGNED : pe_branch_reaches(kind, distance) ? NULL : PE_OUT_OF_RANGE;
}

// The addend of ADRP counts bytes, like that of ADR.
static const char *set_address(uint8_t *place, uint64_t target, uint64_t here, unsigned shift)
{
    uint32_t instruction = load_le32(place);
    target += (uint64_t)sign_extend(
        field_in(instruction, address_high) << 2 | field_in(instruction, address_low), 21);
    uint64_t distance = (target >> shift) - (here >> shift);
    set_field(place, address_low, distance);
    set_field(place, address_high, distance >> 2);
    return fits(distance, 21) ? NULL : PE_OUT_OF_RANGE;
}

static const char *set_load_offset(uint8_t *place, uint64_t target)
{
    enum { VECTOR_OF_128_BITS = 0x04800000 };
    uint32_t instruction = load_le32(place);
    unsigned scale = (instruction & VECTOR_OF_128_BITS) == VECTOR_OF_128_BITS ? 4 : instruction >> 30;
    uint64_t offset = (target + (field_in(instruction, immediate_12) << scale)) & 0xfff;
    set_field(place, immediate_12, offset >> scale);
    return offset % (1U << scale) ? PE_MISALIGNED : NULL;
}

const char *pe_set_arm64_operand(PeRelocKind kind, uint8_t *place, uint64_t value, uint64_t here)
{
    uint32_t addend = field_in(load_le32(place), immediate_12);
    switch (kind) {
    case PE_RELOC_PAGE:
        return set_address(place, value, here, 12);
    case PE_RELOC_NEAR:
        return set_address(place, value, here, 0);
    case PE_RELOC_LOAD_PAGE_OFFSET:
    case PE_RELOC_LOAD_SECTION_LOW:
        return set_load_offset(place, value);
    case PE_RELOC_ADD_SECTION_HIGH:
        // Its addend is in bytes too, and the same as its partner's.
        set_field(place, immediate_12, (value + addend) >> 12);
        return (value + addend) >> 24 ? PE_OUT_OF_RANGE : NULL;
    default:
        set_field(place, immediate_12, value + addend);
        return NULL;
    }
}

void pe_write_arm64_thunk(uint8_t *place, uint64_t target, uint64_t here)
{
    static const uint32_t thunk[PE_THUNK_SIZE / 4] = {
        0x90000010, // adrp x16, target
        0x91000210, // add x16, x16, :lo12:target
        0xd61f0200, // br x16
    };
    memcpy(place, thunk, sizeof thunk);
    set_address(place, target, here, 12);
    set_field(place + 4, immediate_12, target);
}
