// Power10's loads through the GOT, made direct. `pld r9, x@got@pcrel` becomes `paddi r9, x@pcrel`. If the
// compiler says, by R_PPC64_PCREL_OPT, that r9 serves one load or store only, that takes its place instead.
#include "elf/arch/ppc64/ppc64.h"

// Prefixes of PC-relative instructions: for those that keep their opcode, and for those that have a new one.
#define PREFIX_MODIFIED 0x06100000U
#define PREFIX_EIGHT_BYTE 0x04100000U
#define PREFIX_OPERAND 0x3ffffU

enum { PPC_PLWA = 41, PPC_PLD = 57, PPC_PSTD = 61 };

typedef struct {
    uint32_t prefix, opcode, target;
    int64_t displacement;
} Prefixed;

bool ppc64_can_bypass_got(const Link *link, RelocSite site)
{
    if (site.reloc->type != PPC64_GOT_PCREL34 || link->options->no_pcrel_optimize ||
        link->options->emit_relocs)
        return false;
    const uint8_t *code = site.run->input + site.offset;
    return (load_instruction(link, code) & ~PREFIX_OPERAND) == PREFIX_EIGHT_BYTE &&
           ppc_opcode(load_instruction(link, code + 4)) == PPC_PLD;
}

// The prefix is 0 if there is no such form here.
static Prefixed prefixed_form(uint32_t access)
{
    uint32_t opcode = ppc_opcode(access), variant = access & 3;
    if (is_plain_access(access))
        return (Prefixed){PREFIX_MODIFIED, opcode, ppc_rt(access), sign_extend(access, 16)};
    uint32_t wide = is_ld(access)                       ? PPC_PLD
                    : opcode == PPC_LD && variant == 2  ? PPC_PLWA
                    : opcode == PPC_STD && variant == 0 ? PPC_PSTD
                                                        : 0;
    return (Prefixed){wide ? PREFIX_EIGHT_BYTE : 0, wide, ppc_rt(access), sign_extend(access & ~3U, 16)};
}

static bool stores_register(uint32_t access, uint32_t number)
{
    uint32_t opcode = ppc_opcode(access);
    return ppc_rt(access) == number &&
           (opcode == PPC_STB || opcode == PPC_STH || opcode == PPC_STW || opcode == PPC_STD);
}

// Replaces `result` by the one access that uses it, and that access by a no-op.
static void absorb_access(const Link *link, RelocSite site, uint64_t distance, Prefixed *result)
{
    const ElfReloc *hint = site.reloc + 1;
    if (hint == site.run->relocs + site.run->count || hint->type != PPC64_PCREL_OPT ||
        hint->offset != site.reloc->offset || hint->addend < 8 || hint->addend % 4 ||
        !site_has_room(site, 0, (uint64_t)hint->addend + 4))
        return;
    uint64_t at = site.offset + (uint64_t)hint->addend;
    uint32_t access = load_instruction(link, site.run->input + at);
    Prefixed form = prefixed_form(access);
    if (!form.prefix || ppc_ra(access) != result->target || stores_register(access, result->target) ||
        !fits_signed(distance + (uint64_t)form.displacement, 34))
        return;
    *result = form;
    EMIT(link, site.run->output + at, PPC_NOP);
}

bool ppc64_bypass_got(const Link *link, RelocSite site, uint64_t address)
{
    uint64_t distance = address - (site.run->address + site.offset);
    Prefixed result = {PREFIX_MODIFIED, PPC_ADDI,
                       ppc_rt(load_instruction(link, site.run->input + site.offset + 4)), 0};
    absorb_access(link, site, distance, &result);
    distance += (uint64_t)result.displacement;
    EMIT(link, site.run->output + site.offset, result.prefix | bits_of(distance, 33, 16),
         PPC(result.opcode, result.target, 0, distance));
    return fits_signed(distance, 34);
}
