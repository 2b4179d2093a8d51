// The shorter forms of RISC-V's calls and addresses.
#include "elf/arch/riscv/riscv.h"

static bool shorten_call(const Link *link, const ShrinkSite *at, CodeEdit *edit)
{
    RelocSite site = at->site;
    uint64_t destination;
    if (!site_has_room(site, 0, 8) || !estimate_destination(link, site.run, site.reloc, true, &destination) ||
        destination % 2)
        return false;
    uint64_t distance = riscv_wrap(link, destination - at->place);
    uint32_t link_register = bits_of(load_le32(site.run->input + site.offset + 4), 11, 7);
    bool has_short_form = (site.run->file->elf_flags & EF_RISCV_RVC) &&
                          (link_register == RV_ZERO || (link_register == RV_RA && !link->form.is_64));
    if (has_short_form && fits_signed(distance, 12) && at->limit >= 6)
        *edit = (CodeEdit){2, 6, link_register == RV_RA ? RV_C_JAL : RV_C_J, R_RISCV_RVC_JUMP};
    else if (fits_signed(distance, 21) && at->limit >= 4)
        *edit = (CodeEdit){4, 4, RV_JAL | RV_RD(link_register), R_RISCV_JAL};
    return edit->removed;
}

// A high part goes if the low part alone can reach from another base. The low parts then use that base.
static bool drop_high_part(const ShrinkSite *at, unsigned base, CodeEdit *edit)
{
    uint32_t type = at->site.reloc->type;
    if (type == R_RISCV_HI20 || type == R_RISCV_TPREL_HI20 || type == R_RISCV_TPREL_ADD) {
        *edit = (CodeEdit){0, 4};
        return at->limit >= 4;
    }
    uint32_t instruction = load_le32(at->site.run->input + at->site.offset);
    *edit = (CodeEdit){4, 0, (instruction & ~RV_RS1(31)) | RV_RS1(base), type};
    return true;
}

// One high part may serve low parts anywhere in its object, or within its alignment.
static bool whole_object_is_near(const Link *link, RelocSite site, uint64_t address, uint64_t base)
{
    const InputFile *file = site.run->file;
    const InputSection *section = referent_section(link, file, site.reloc->symbol);
    uint64_t start = address - (uint64_t)site.reloc->addend,
             size = referent_size(link, file, site.reloc->symbol);
    uint64_t alignment = section && !size ? (uint64_t)1 << section->alignment_log2 : 1;
    return fits_signed(riscv_wrap(link, align_down(start, alignment) - base), 12) &&
           fits_signed(riscv_wrap(link, start + size - base), 12) &&
           fits_signed(riscv_wrap(link, (address | (alignment - 1)) - base), 12);
}

static bool use_global_pointer(const Link *link, const ShrinkSite *at, uint64_t address, CodeEdit *edit)
{
    const Binding *pointer = link->machine->own;
    uint32_t type = at->site.reloc->type;
    if (!pointer || pointer->address == address ||
        !fits_signed(riscv_wrap(link, address - pointer->address), 12) ||
        (type == R_RISCV_HI20 && !whole_object_is_near(link, at->site, address, pointer->address)) ||
        !drop_high_part(at, RV_GP, edit))
        return false;
    // No relocation counts from the global pointer, but the last round's addresses are final.
    if (edit->kept) {
        const InstructionField *field = &riscv_relocs.fields[riscv_relocs.specs[type].field];
        edit->code = (uint32_t)field_insert(field, edit->code, address - pointer->address, 0);
        edit->type = R_RISCV_NONE;
    }
    return true;
}

static bool shorten(const Link *link, const ShrinkSite *at, CodeEdit *edit)
{
    uint32_t type = at->site.reloc->type;
    uint64_t address;
    if (type == R_RISCV_CALL || type == R_RISCV_CALL_PLT)
        return shorten_call(link, at, edit);
    if (type < R_RISCV_HI20 || type > R_RISCV_TPREL_ADD ||
        !estimate_destination(link, at->site.run, at->site.reloc, false, &address))
        return false;
    if (type >= R_RISCV_TPREL_HI20)
        return fits_signed(address - at->thread_pointer, 12) && drop_high_part(at, RV_TP, edit);
    if (link->is_pic)
        return false;
    return fits_signed(riscv_wrap(link, address), 12) ? drop_high_part(at, RV_ZERO, edit)
                                                      : use_global_pointer(link, at, address, edit);
}

static void read_alignment(const ElfReloc *reloc, uint64_t *alignment, uint64_t *size, uint64_t *most)
{
    *size = (uint64_t)reloc->addend;
    *alignment = next_power_of_two(min_u64(*size, UINT32_MAX) + 1);
    *most = UINT64_MAX;
}

static void write_padding(uint8_t *code, uint64_t size)
{
    for (; size >= 4; size -= 4, code += 4)
        store_le32(code, RV_NOP);
    if (size >= 2)
        store_uint(code, RV_C_NOP, 2, false);
}

const ShrinkHooks riscv_shrink = {R_RISCV_RELAX, R_RISCV_ALIGN, shorten, read_alignment, write_padding};
