// Turning atoms' relocations back into an object's.
#include "macho/relocatable/joiner.h"

typedef struct {
    uint8_t type, size_log2;
    bool is_pc_relative;
} Form;

// These mean the same on both processors.
#define POINTER_FORMS                                                                                        \
    [REF_POINTER] = {0, 3}, [REF_TLV_OFFSET] = {0, 3}, [REF_ABSOLUTE32] = {0, 2}, [REF_DELTA32] = {0, 2},    \
    [REF_DELTA64] = {0, 3}

static const Form x86_forms[REF_KIND_COUNT] = {
    POINTER_FORMS,
    [REF_PC32] = {X86_64_RELOC_SIGNED, 2, true},
    [REF_GOT_PC32] = {X86_64_RELOC_GOT, 2, true},
    [REF_X86_BRANCH] = {X86_64_RELOC_BRANCH, 2, true},
    [REF_X86_BRANCH8] = {X86_64_RELOC_BRANCH, 0, true},
    [REF_X86_GOT_LOAD] = {X86_64_RELOC_GOT_LOAD, 2, true},
    [REF_X86_TLV_LOAD] = {X86_64_RELOC_TLV, 2, true},
};

static const Form arm_forms[REF_KIND_COUNT] = {
    POINTER_FORMS,
    [REF_AUTH_POINTER] = {ARM64_RELOC_AUTHENTICATED_POINTER, 3},
    [REF_GOT_PC32] = {ARM64_RELOC_POINTER_TO_GOT, 2, true},
    [REF_GOT_POINTER] = {ARM64_RELOC_POINTER_TO_GOT, 3},
    [REF_ARM_BRANCH] = {ARM64_RELOC_BRANCH26, 2, true},
    [REF_ARM_PAGE] = {ARM64_RELOC_PAGE21, 2, true},
    [REF_ARM_PAGE_OFFSET] = {ARM64_RELOC_PAGEOFF12, 2},
    [REF_ARM_GOT_PAGE] = {ARM64_RELOC_GOT_LOAD_PAGE21, 2, true},
    [REF_ARM_GOT_PAGE_OFFSET] = {ARM64_RELOC_GOT_LOAD_PAGEOFF12, 2},
    [REF_ARM_TLV_PAGE] = {ARM64_RELOC_TLVP_LOAD_PAGE21, 2, true},
    [REF_ARM_TLV_PAGE_OFFSET] = {ARM64_RELOC_TLVP_LOAD_PAGEOFF12, 2},
};

typedef struct {
    const Joiner *joiner;
    bool is_x86;
    const MachoOutput *output;
    uint8_t *bytes;
    // In the opposite order to the file's, where a prefix comes before what it modifies.
    RelocationList relocs;
} Encoder;

static uint64_t target_address(const MachoReloc *reloc)
{
    return atom_final(reloc->atom)->address + (uint64_t)reloc->addend;
}

static uint32_t symbol_index(const Encoder *encoder, const MachoReloc *reloc)
{
    return (reloc->to_atom ? joiner_label(encoder->joiner, atom_final(reloc->atom)) : reloc->symbol)
        ->table_index;
}

static void add(Encoder *encoder, uint32_t offset, Form form, uint32_t target, bool is_external)
{
    VEC_PUSH(encoder->joiner->link->arena, &encoder->relocs,
             (RelocationInfo){offset, target & 0xffffffU, form.is_pc_relative, form.size_log2 & 3U,
                              is_external, form.type & 15U});
}

// The distances in __eh_frame are stored with no relocation, as assemblers for x86-64 do.
static void encode_address(Encoder *encoder, uint32_t offset, const MachoReloc *reloc)
{
    uint64_t value = target_address(reloc);
    if (reloc->kind == REF_POINTER)
        add(encoder, offset, x86_forms[REF_POINTER], atom_final(reloc->atom)->section->output->number, false);
    else
        value -= reloc->kind == REF_DELTA32 ? target_address(reloc + 1) : encoder->output->address + offset;
    store_uint(encoder->bytes + offset, value, reloc->kind == REF_POINTER || reloc->kind == REF_PC64 ? 8 : 4,
               false);
}

static void encode(Encoder *encoder, uint32_t offset, const MachoReloc *reloc)
{
    Form form = (encoder->is_x86 ? x86_forms : arm_forms)[reloc->kind];
    unsigned size = 1U << form.size_log2;
    uint64_t value = (uint64_t)reloc->addend;
    add(encoder, offset, form, symbol_index(encoder, reloc), true);
    if (reloc->kind == REF_DELTA32 || reloc->kind == REF_DELTA64) {
        Form minus = {encoder->is_x86 ? X86_64_RELOC_SUBTRACTOR : ARM64_RELOC_SUBTRACTOR, form.size_log2};
        add(encoder, offset, minus, symbol_index(encoder, reloc + 1), true);
        value -= (uint64_t)reloc[1].addend;
    } else if (reloc->kind == REF_AUTH_POINTER) {
        // The upper half already says how to sign it.
        size = 4;
    } else if (encoder->is_x86 && form.is_pc_relative) {
        value += size;
    } else if (form.type) {
        // On arm64 these always named a symbol, so an addend still fits a prefix, and the field stays.
        if (value)
            add(encoder, offset, (Form){ARM64_RELOC_ADDEND, 2}, (uint32_t)value, false);
        return;
    }
    store_uint(encoder->bytes + offset, value, size, false);
}

RelocationList joiner_write_section(const Joiner *joiner, const MachoOutput *output, uint8_t *bytes)
{
    Encoder encoder = {joiner, joiner->link->target.arch == MACHO_X86_64, output, bytes};
    VEC_EACH (place, &output->atoms) {
        const Atom *atom = *place;
        uint32_t start = (uint32_t)(atom->address - output->address);
        if (atom->data)
            memcpy(bytes + start, atom->data, atom->size);
        for (const MachoReloc *reloc = atom->relocs; reloc && reloc < atom->relocs + atom->reloc_count;
             reloc++) {
            if (reloc->kind == REF_MINUS)
                continue;
            if (atom->section->role == ROLE_UNWIND && reloc->to_atom)
                encode_address(&encoder, start + reloc->offset, reloc);
            else
                encode(&encoder, start + reloc->offset, reloc);
        }
    }
    return encoder.relocs;
}
