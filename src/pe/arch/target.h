// What differs between processors: a table of relocations, and the few pieces of code that the linker writes.
#pragma once

#include "pe/coff.h"

// How a field is computed. Every addend is in the field itself.
typedef enum {
    PE_RELOC_UNKNOWN,
    PE_RELOC_NOTHING,
    PE_RELOC_ADDRESS_64,
    PE_RELOC_ADDRESS_32,
    PE_RELOC_RVA,
    PE_RELOC_RELATIVE_32,
    PE_RELOC_RELATIVE_64,
    PE_RELOC_SECTION_NUMBER,
    PE_RELOC_SECTION_OFFSET,
    // ARM64 instructions.
    PE_RELOC_BRANCH_26,
    PE_RELOC_BRANCH_19,
    PE_RELOC_BRANCH_14,
    PE_RELOC_PAGE,
    PE_RELOC_NEAR,
    PE_RELOC_ADD_PAGE_OFFSET,
    PE_RELOC_LOAD_PAGE_OFFSET,
    PE_RELOC_ADD_SECTION_LOW,
    PE_RELOC_ADD_SECTION_HIGH,
    PE_RELOC_LOAD_SECTION_LOW,
} PeRelocKind;

typedef struct {
    uint8_t kind, size;
    uint8_t bias; // how far past the field's start a relative value is counted from
    char name[28];
    bool is_sign_extended; // for a 32-bit address in a 64-bit image
} PeRelocSpec;

#define PE_RELOC_TYPE_COUNT 21

// Code with holes, which are filled by relocations against its operands.
typedef struct {
    const void *bytes;
    uint8_t size, hole_count;
    struct {
        uint8_t offset, type, operand;
    } holes[3];
} PeCode;

typedef struct PeTarget {
    const char *emulation, *format_name;
    uint16_t machine;
    uint8_t word_size, code_padding;
    uint8_t unwind_entry_size;        // in .pdata; 0 if there is none
    uint8_t address_reloc, rva_reloc; // types
    PeRelocSpec relocs[PE_RELOC_TYPE_COUNT];

    PeCode import_thunk; // jumps through the slot
    // A slot starts out pointing to a stub, whose operands are the slot and the DLL's loader. That one's
    // are the DLL's descriptor and the runtime's helper.
    PeCode delay_stub, delay_loader;
    Bytes delay_loader_unwind;
    const char *delay_helper;
} PeTarget;

extern const PeTarget pe_x86_64, pe_i386, pe_arm64;

// Null past the last.
const PeTarget *pe_target_at(size_t index);
const PeTarget *pe_target_by_emulation(const char *emulation);
const PeTarget *pe_target_by_machine(uint16_t machine);

static inline const PeRelocSpec *pe_reloc_spec(const PeTarget *target, uint16_t type)
{
    static const PeRelocSpec unknown = {PE_RELOC_UNKNOWN};
    return type < PE_RELOC_TYPE_COUNT ? &target->relocs[type] : &unknown;
}

static inline bool pe_is_address(const PeRelocSpec *spec)
{
    return spec->kind == PE_RELOC_ADDRESS_64 || spec->kind == PE_RELOC_ADDRESS_32;
}

static inline bool pe_is_branch(const PeRelocSpec *spec)
{
    return spec->kind >= PE_RELOC_BRANCH_26 && spec->kind <= PE_RELOC_BRANCH_14;
}
