// The shorter forms of LoongArch's calls and addresses.
#include "elf/arch/loongarch/loongarch.h"

static bool shorten_call(const Link *link, const ShrinkSite *at, CodeEdit *edit)
{
    RelocSite site = at->site;
    uint64_t destination;
    uint32_t link_register = bits_of(load_le32(site.run->input + site.offset + 4), 4, 0);
    *edit = (CodeEdit){4, 4, link_register == LA_RA ? LA_BL : LA_B, LARCH_B26};
    return link_register <= LA_RA && estimate_destination(link, site.run, site.reloc, true, &destination) &&
           fits_signed(destination - at->place, 28);
}

// A page's address and then an addition, or a load from the GOT, become one PCADDI.
static bool shorten_address(const Link *link, const ShrinkSite *at, CodeEdit *edit)
{
    RelocSite site = at->site;
    const ElfReloc *high = site.reloc, *low = high + 2;
    uint32_t reg = bits_of(load_le32(site.run->input + site.offset), 4, 0);
    uint32_t second = LA(high->type == LARCH_PCALA_HI20 ? LA_ADDI : LA_LD, reg, reg, 0);
    uint64_t address;
    if (low >= site.run->relocs + site.run->count || !is_marked(site.run, low, LARCH_RELAX) ||
        low->type != high->type + 1 || low->offset != high->offset + 4 || low->symbol != high->symbol ||
        low->addend != high->addend || load_le32(site.run->input + site.offset + 4) != second ||
        !estimate_destination(link, site.run, high, false, &address))
        return false;
    *edit = (CodeEdit){4, 4, LA_PCADDI | reg, LARCH_PCREL20_S2, .absorbs_partner = true};
    return address % 4 == 0 && fits_signed(address - at->place, 22) &&
           !(find_referent(link, site.run->file, high->symbol, high->addend).flags &
             (IS_IFUNC | IS_ABSOLUTE | IS_TLS));
}

static bool shorten_thread_offset(const Link *link, const ShrinkSite *at, CodeEdit *edit)
{
    RelocSite site = at->site;
    uint64_t address;
    if (!estimate_destination(link, site.run, site.reloc, false, &address) ||
        !fits_signed(address - at->thread_pointer, 12))
        return false;
    uint32_t from_thread_pointer =
        (load_le32(site.run->input + site.offset) & ~LA(0, 0, 31, 0)) | LA(0, 0, LA_TP, 0);
    *edit = site.reloc->type == LARCH_TLS_LE_LO12_R
                ? (CodeEdit){4, 0, from_thread_pointer, LARCH_TLS_LE_LO12_R}
                : (CodeEdit){0, 4};
    return edit->removed <= at->limit;
}

static bool shorten(const Link *link, const ShrinkSite *at, CodeEdit *edit)
{
    uint32_t type = at->site.reloc->type;
    if (type >= LARCH_TLS_LE_HI20_R && type <= LARCH_TLS_LE_LO12_R)
        return shorten_thread_offset(link, at, edit);
    if (at->limit < 4 || !site_has_room(at->site, 0, 8))
        return false;
    return type == LARCH_CALL36
               ? shorten_call(link, at, edit)
               : (type == LARCH_PCALA_HI20 || type == LARCH_GOT_PC_HI20) && shorten_address(link, at, edit);
}

// With a symbol, the addend holds the alignment's logarithm, and above it the most bytes to skip.
static void read_alignment(const ElfReloc *reloc, uint64_t *alignment, uint64_t *size, uint64_t *most)
{
    uint64_t addend = (uint64_t)reloc->addend;
    *alignment = reloc->symbol ? (uint64_t)1 << min_u64(addend & 0xff, 32)
                               : next_power_of_two(min_u64(addend, UINT32_MAX) + 1);
    *size = reloc->symbol ? *alignment - 4 : addend;
    *most = reloc->symbol && addend >> 8 ? addend >> 8 : UINT64_MAX;
}

static void write_padding(uint8_t *code, uint64_t size)
{
    for (; size >= 4; size -= 4, code += 4)
        store_le32(code, LA_NOP);
}

const ShrinkHooks loongarch_shrink = {LARCH_RELAX, LARCH_ALIGN, shorten, read_alignment, write_padding};
