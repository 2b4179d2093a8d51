// x86-64 and i386.
#include "pe/arch/target.h"

enum { AMD64_ADDR64 = 1, AMD64_ADDR32NB = 3, AMD64_REL32 = 4 };
enum { I386_DIR32 = 6, I386_DIR32NB = 7, I386_REL32 = 20 };

#define NOP 0x90

// clang-format off
static const uint8_t jump_through_slot[] = {0xff, 0x25, 0, 0, 0, 0, NOP, NOP};

static const uint8_t delay_stub_64[] = {
    0x48, 0x8d, 0x05, 0, 0, 0, 0, // lea slot(%rip), %rax
    0xe9, 0, 0, 0, 0,             // jmp loader
};

// It keeps the registers that carry arguments, above the helper's 32 bytes of home space.
static const uint8_t delay_loader_64[] = {
    0x48, 0x81, 0xec, 0x88, 0, 0, 0,                            // sub $0x88, %rsp
    0x48, 0x89, 0x4c, 0x24, 0x60, 0x48, 0x89, 0x54, 0x24, 0x68, // store %rcx and %rdx
    0x4c, 0x89, 0x44, 0x24, 0x70, 0x4c, 0x89, 0x4c, 0x24, 0x78, // %r8 and %r9
    0x0f, 0x29, 0x44, 0x24, 0x20, 0x0f, 0x29, 0x4c, 0x24, 0x30, // %xmm0 and %xmm1
    0x0f, 0x29, 0x54, 0x24, 0x40, 0x0f, 0x29, 0x5c, 0x24, 0x50, // %xmm2 and %xmm3
    0x48, 0x89, 0xc2,                                           // mov %rax, %rdx
    0x48, 0x8d, 0x0d, 0, 0, 0, 0,                               // lea descriptor(%rip), %rcx
    0xe8, 0, 0, 0, 0,                                           // call helper
    0x48, 0x8b, 0x4c, 0x24, 0x60, 0x48, 0x8b, 0x54, 0x24, 0x68, // load them again
    0x4c, 0x8b, 0x44, 0x24, 0x70, 0x4c, 0x8b, 0x4c, 0x24, 0x78,
    0x0f, 0x28, 0x44, 0x24, 0x20, 0x0f, 0x28, 0x4c, 0x24, 0x30,
    0x0f, 0x28, 0x54, 0x24, 0x40, 0x0f, 0x28, 0x5c, 0x24, 0x50,
    0x48, 0x81, 0xc4, 0x88, 0, 0, 0,                            // add $0x88, %rsp
    0xff, 0xe0,                                                 // jmp *%rax
};

// The helper raises an exception if the DLL is missing. Version 1, a prologue of 7 bytes, and one code in
// two slots: UWOP_ALLOC_LARGE of 17 words.
static const uint8_t delay_loader_unwind_64[] = {1, 7, 2, 0, 7, 1, 17, 0};

static const uint8_t delay_stub_32[] = {
    0xb8, 0, 0, 0, 0, // mov $slot, %eax
    0xe9, 0, 0, 0, 0, // jmp loader
};

static const uint8_t delay_loader_32[] = {
    0x51, 0x52, 0x50, // push %ecx, %edx and %eax
    0x68, 0, 0, 0, 0, // push $descriptor
    0xe8, 0, 0, 0, 0, // call helper, which pops its two arguments
    0x5a, 0x59,       // pop %edx and %ecx
    0xff, 0xe0,       // jmp *%eax
};
// clang-format on

const PeTarget pe_x86_64 = {
    "i386pep",
    "pei-x86-64",
    COFF_MACHINE_AMD64,
    .word_size = 8,
    .code_padding = NOP,
    .unwind_entry_size = 12,
    .address_reloc = AMD64_ADDR64,
    .rva_reloc = AMD64_ADDR32NB,
    .relocs =
        {
            [0] = {PE_RELOC_NOTHING, 0, 0, "AMD64_ABSOLUTE"},
            [AMD64_ADDR64] = {PE_RELOC_ADDRESS_64, 8, 0, "AMD64_ADDR64"},
            [2] = {PE_RELOC_ADDRESS_32, 4, 0, "AMD64_ADDR32"},
            [AMD64_ADDR32NB] = {PE_RELOC_RVA, 4, 0, "AMD64_ADDR32NB"},
            [AMD64_REL32] = {PE_RELOC_RELATIVE_32, 4, 4, "AMD64_REL32"},
            [5] = {PE_RELOC_RELATIVE_32, 4, 5, "AMD64_REL32_1"},
            [6] = {PE_RELOC_RELATIVE_32, 4, 6, "AMD64_REL32_2"},
            [7] = {PE_RELOC_RELATIVE_32, 4, 7, "AMD64_REL32_3"},
            [8] = {PE_RELOC_RELATIVE_32, 4, 8, "AMD64_REL32_4"},
            [9] = {PE_RELOC_RELATIVE_32, 4, 9, "AMD64_REL32_5"},
            [10] = {PE_RELOC_SECTION_NUMBER, 2, 0, "AMD64_SECTION"},
            [11] = {PE_RELOC_SECTION_OFFSET, 4, 0, "AMD64_SECREL"},
            // The GNU assembler's own.
            [14] = {PE_RELOC_RELATIVE_64, 8, 8, "AMD64_REL64"},
            [17] = {PE_RELOC_ADDRESS_32, 4, 0, "AMD64_ADDR32S", true},
        },
    .import_thunk = {jump_through_slot, sizeof jump_through_slot, 1, {{2, AMD64_REL32}}},
    .delay_stub = {delay_stub_64, sizeof delay_stub_64, 2, {{3, AMD64_REL32}, {8, AMD64_REL32, 1}}},
    .delay_loader = {delay_loader_64, sizeof delay_loader_64, 2, {{53, AMD64_REL32}, {58, AMD64_REL32, 1}}},
    .delay_loader_unwind = {delay_loader_unwind_64, sizeof delay_loader_unwind_64},
    .delay_helper = "__delayLoadHelper2",
};

const PeTarget pe_i386 = {
    "i386pe",
    "pei-i386",
    COFF_MACHINE_I386,
    .word_size = 4,
    .code_padding = NOP,
    .address_reloc = I386_DIR32,
    .rva_reloc = I386_DIR32NB,
    .relocs =
        {
            [0] = {PE_RELOC_NOTHING, 0, 0, "I386_ABSOLUTE"},
            [I386_DIR32] = {PE_RELOC_ADDRESS_32, 4, 0, "I386_DIR32"},
            [I386_DIR32NB] = {PE_RELOC_RVA, 4, 0, "I386_DIR32NB"},
            [10] = {PE_RELOC_SECTION_NUMBER, 2, 0, "I386_SECTION"},
            [11] = {PE_RELOC_SECTION_OFFSET, 4, 0, "I386_SECREL"},
            [I386_REL32] = {PE_RELOC_RELATIVE_32, 4, 4, "I386_REL32"},
        },
    .import_thunk = {jump_through_slot, sizeof jump_through_slot, 1, {{2, I386_DIR32}}},
    .delay_stub = {delay_stub_32, sizeof delay_stub_32, 2, {{1, I386_DIR32}, {6, I386_REL32, 1}}},
    .delay_loader = {delay_loader_32, sizeof delay_loader_32, 2, {{4, I386_DIR32}, {9, I386_REL32, 1}}},
    .delay_helper = "__delayLoadHelper2@8",
};
