// Copying atoms and applying their relocations.
#include "base/bisect.h"
#include "macho/diagnose/explain.h"
#include "macho/layout/layout.h"
#include "macho/write/image.h"

#define ATOMS_AHEAD 8
#define X86_LEA 0x8d
#define X86_NOP 0x90
#define ARM_PAGE_BITS 12
#define ARM_OFFSET_FIELD (0xfffU << 10)

static const char out_of_range[] = "is out of range";

ALWAYS_INLINE uint64_t target_address(const MachoReloc *reloc)
{
    return (reloc->to_atom ? atom_final(reloc->atom)->address : macho_symbol_address(reloc->symbol)) +
           (uint64_t)reloc->addend;
}

ALWAYS_INLINE uint64_t branch_address(const MachoLink *link, const MachoReloc *reloc)
{
    return reloc_uses_stub(reloc)
               ? symbol_linkage(link, reloc->symbol)->stub->address + (uint64_t)reloc->addend
               : target_address(reloc);
}

static uint64_t slot_address(const MachoLink *link, const MachoReloc *reloc)
{
    return symbol_linkage(link, reloc->symbol)->got->address + (uint64_t)reloc->addend;
}

// These return what is wrong, or null.

ALWAYS_INLINE const char *put_signed(uint8_t *field, uint64_t value, unsigned size)
{
    store_uint(field, value, size, false);
    return sign_extend(value, 8 * size) == (int64_t)value ? NULL : out_of_range;
}

static const char *put_unsigned32(uint8_t *field, uint64_t value)
{
    store_le32(field, value);
    return value >> 32 ? out_of_range : NULL;
}

ALWAYS_INLINE const char *put_arm_branch(uint8_t *field, uint64_t distance)
{
    store_le32(field, (load_le32(field) & 0xfc000000) | (distance >> 2 & 0x3ffffff));
    return sign_extend(distance, ARM_BRANCH_BITS) != (int64_t)distance ? out_of_range
           : distance & 3                                              ? "is a branch to a misaligned address"
                                                                       : NULL;
}

ALWAYS_INLINE const char *put_arm_page(uint8_t *field, uint64_t target, uint64_t place)
{
    uint64_t pages = (target >> ARM_PAGE_BITS) - (place >> ARM_PAGE_BITS);
    store_le32(field, (load_le32(field) & 0x9f00001f) | (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5);
    return sign_extend(pages, 21) == (int64_t)pages ? NULL : out_of_range;
}

// A load or store counts its offset in units of what it moves.
ALWAYS_INLINE const char *put_arm_offset(uint8_t *field, uint64_t target)
{
    uint32_t instruction = load_le32(field), offset = target & 0xfff;
    bool is_access = (instruction & 0x3b000000) == 0x39000000,
         is_128_bits = (instruction & 0xc4800000) == 0x04800000;
    unsigned scale = !is_access ? 0 : is_128_bits ? 4 : instruction >> 30;
    store_le32(field, (instruction & ~ARM_OFFSET_FIELD) | offset >> scale << 10);
    return offset & ((1U << scale) - 1) ? "is a load or store at a misaligned address" : NULL;
}

// ldr Xd, [Xn, slot] becomes add Xd, Xn, target.
static const char *relax_arm_load(uint8_t *field, uint64_t target)
{
    uint32_t instruction = load_le32(field);
    store_le32(field, 0x91000000 | (target & 0xfff) << 10 | (instruction & 0x3ff));
    return (instruction & 0xffc00000) == 0xf9400000 ? NULL
                                                    : "goes through the GOT, but not with a 64-bit ldr";
}

static const char *put_pointer(const MachoLink *link, const Atom *atom, const MachoReloc *reloc,
                               uint8_t *field)
{
    // A weak definition keeps its own address unless dyld finds another.
    bool is_blank = reloc_binds(reloc) && !(reloc->symbol->atom && (symbol_flags(reloc->symbol) & SYM_WEAK));
    uint64_t value = is_blank                         ? 0
                     : reloc->kind == REF_GOT_POINTER ? slot_address(link, reloc)
                                                      : target_address(reloc);
    store_uint(field, value, 8, false);
    bool is_writable = link->segments.items[atom->section->output->segment].protection & VM_PROT_WRITE;
    return is_writable || !reloc_needs_fixup(link, reloc)
               ? NULL
               : "is a pointer that dyld must set, in a read-only segment";
}

ALWAYS_INLINE const char *apply(const MachoLink *link, const Atom *atom, const MachoReloc *reloc,
                                uint8_t *field)
{
    uint64_t place = atom->address + reloc->offset;
    switch (reloc->kind) {
    case REF_POINTER:
    case REF_AUTH_POINTER:
    case REF_GOT_POINTER:
        return put_pointer(link, atom, reloc, field);
    case REF_ABSOLUTE32:
        return link->slides && (reloc->to_atom || reloc->symbol->atom)
                   ? "is a 32-bit address, and the image may move"
                   : put_unsigned32(field, target_address(reloc));
    case REF_DELTA32:
        return put_signed(field, target_address(reloc) - target_address(reloc + 1), 4);
    case REF_DELTA64:
        return put_signed(field, target_address(reloc) - target_address(reloc + 1), 8);
    case REF_PC32:
        return put_signed(field, target_address(reloc) - place, 4);
    case REF_PC64:
        return put_signed(field, target_address(reloc) - place, 8);
    case REF_IMAGE32:
        return put_unsigned32(field, target_address(reloc) - link->image_base);
    case REF_TLV_OFFSET:
        return put_signed(field, target_address(reloc) - link->thread_template, 8);
    case REF_GOT_PC32:
        if (atom->section->role == ROLE_UNWIND)
            return put_signed(
                field, personality_slot(link, reloc->symbol)->address + (uint64_t)reloc->addend - place, 4);
        return put_signed(field, slot_address(link, reloc) - place, 4);
    case REF_X86_BRANCH:
        return put_signed(field, branch_address(link, reloc) - place, 4);
    case REF_X86_BRANCH8:
        return put_signed(field, target_address(reloc) - place, 1);
    case REF_X86_GOT_LOAD:
    case REF_X86_TLV_LOAD:
        if (!symbol_is_direct(reloc->symbol))
            return put_signed(field, slot_address(link, reloc) - place, 4);
        field[-2] = X86_LEA;
        return put_signed(field, target_address(reloc) - place, 4);
    case REF_ARM_BRANCH:
        return put_arm_branch(field, branch_address(link, reloc) - place);
    case REF_ARM_PAGE:
        return put_arm_page(field, target_address(reloc), place);
    case REF_ARM_PAGE_OFFSET:
        return put_arm_offset(field, target_address(reloc));
    case REF_ARM_GOT_PAGE:
    case REF_ARM_TLV_PAGE:
        return put_arm_page(
            field, symbol_is_direct(reloc->symbol) ? target_address(reloc) : slot_address(link, reloc),
            place);
    case REF_ARM_GOT_PAGE_OFFSET:
    case REF_ARM_TLV_PAGE_OFFSET:
        return symbol_is_direct(reloc->symbol) ? relax_arm_load(field, target_address(reloc))
                                               : put_arm_offset(field, slot_address(link, reloc));
    default:
        return NULL;
    }
}

static const MachoReloc *first_reloc_from(const Atom *atom, uint64_t offset)
{
    uint32_t index = 0;
    BISECT(index, offset ? atom->reloc_count : 0, atom->relocs[index].offset < offset);
    return atom->relocs + index;
}

// The offset in the atom of an address, or of its nearer end.
static uint64_t clamped_offset(const Atom *atom, uint64_t address, int64_t shift)
{
    int64_t offset = (int64_t)(address - atom->address) + shift;
    return offset < 0 ? 0 : min_u64((uint64_t)offset, atom->size);
}

static void write_atom(const MachoLink *link, Worker *worker, const Atom *atom, Block block)
{
    uint64_t block_end = block.address + block.size;
    uint64_t from = clamped_offset(atom, block.address, -BLOCK_MARGIN),
             to = clamped_offset(atom, block_end, BLOCK_MARGIN);
    int64_t start = (int64_t)(atom->address - block.address);
    if (atom->data)
        memcpy(block.bytes + (start + (int64_t)from), atom->data + from, to - from);
    if (!atom->reloc_count)
        return;
    from = clamped_offset(atom, block.address, -BLOCK_MARGIN / 2);
    to = clamped_offset(atom, block_end, BLOCK_MARGIN / 2);
    const MachoReloc *end = atom->relocs + atom->reloc_count;
    for (const MachoReloc *reloc = first_reloc_from(atom, from); reloc < end && reloc->offset < to; reloc++) {
        const char *problem = apply(link, atom, reloc, block.bytes + (start + reloc->offset));
        if (UNLIKELY(problem) && (uint64_t)(start + reloc->offset) < block.size)
            macho_reloc_error(link, worker, atom, reloc, problem);
    }
}

static uint32_t first_atom_past(const AtomList *atoms, uint64_t address)
{
    uint32_t index = 0;
    BISECT(index, atoms->count, atoms->items[index]->address + atoms->items[index]->size <= address);
    return index;
}

void macho_write_atoms(const MachoLink *link, Worker *worker, const MachoOutput *output, Block block)
{
    uint64_t start = max_u64(output->address, block.address);
    uint64_t end = min_u64(output->address + output->size, block.address + block.size);
    if (start >= end)
        return;
    if (link->target.arch == MACHO_X86_64 && macho_is_code(output->flags))
        memset(block.bytes + (start - block.address), X86_NOP, end - start);
    Atom *const *atoms = output->atoms.items;
    for (uint32_t i = first_atom_past(&output->atoms, start);
         i < output->atoms.count && atoms[i]->address < end; i++) {
        if (i + ATOMS_AHEAD < output->atoms.count) {
            __builtin_prefetch(atoms[i + ATOMS_AHEAD]);
            __builtin_prefetch(atoms[i + ATOMS_AHEAD / 2]->data);
            __builtin_prefetch(atoms[i + ATOMS_AHEAD / 2]->relocs);
        }
        write_atom(link, worker, atoms[i], block);
    }
}
