// What the parts of the 64-bit PowerPC targets share. The little-endian one has the ELFv2 ABI. The
// big-endian one has ELFv1, in which a function's symbol is the address of a descriptor in .opd: the
// address of its code, its TOC pointer, and an environment pointer.
#pragma once

#include "elf/arch/rewrites.h"
#include "elf/arch/thunks.h"

// Newer than some C libraries' <elf.h>.
enum { PPC64_REL24_NOTOC = 116, PPC64_PCREL_OPT = 123, PPC64_REL24_P9NOTOC = 124, PPC64_GOT_PCREL34 = 133 };

// An instruction with two registers and a 16-bit operand.
#define PPC(opcode, rt, ra, operand)                                                                         \
    ((uint32_t)(opcode) << 26 | (uint32_t)(rt) << 21 | (uint32_t)(ra) << 16 | ((uint32_t)(operand) & 0xffff))
enum {
    PPC_ADDI = 14,
    PPC_ADDIS = 15,
    PPC_ORI = 24,
    PPC_LWZ = 32,
    PPC_LBZ = 34,
    PPC_STW = 36,
    PPC_STB = 38,
    PPC_LHZ = 40,
    PPC_LHA = 42,
    PPC_STH = 44,
    PPC_LFS = 48,
    PPC_LFD = 50,
    PPC_STFS = 52,
    PPC_STFD = 54,
    // These have more of their opcode in the operand's two low bits.
    PPC_LXSD = 57,
    PPC_LD = 58,
    PPC_STXSD = 61,
    PPC_STD = 62,
};

static inline uint32_t ppc_opcode(uint32_t instruction)
{
    return instruction >> 26;
}

static inline uint32_t ppc_rt(uint32_t instruction)
{
    return bits_of(instruction, 25, 21);
}

static inline uint32_t ppc_ra(uint32_t instruction)
{
    return bits_of(instruction, 20, 16);
}

// A load or store with a full 16-bit displacement, which leaves its base register alone.
static inline bool is_plain_access(uint32_t instruction)
{
    uint32_t opcode = ppc_opcode(instruction);
    return (opcode >= PPC_LWZ && opcode <= PPC_STH && opcode % 2 == 0) ||
           (opcode >= PPC_LFS && opcode <= PPC_STFD && opcode % 2 == 0);
}

static inline bool is_ld(uint32_t instruction)
{
    return ppc_opcode(instruction) == PPC_LD && (instruction & 3) == 0;
}

static inline uint32_t load_instruction(const Link *link, const uint8_t *code)
{
    return (uint32_t)load_uint(code, 4, link->form.big_endian);
}

#define PPC_NOP 0x60000000U
#define PPC_B 0x48000000U
#define PPC_BLR 0x4e800020U
#define PPC_BCTR 0x4e800420U
#define PPC_CALL_NEXT 0x429f0005U // leaves the return predictor alone
#define PPC_MFLR(reg) (0x7c0802a6U | (reg) << 21)
#define PPC_MTLR(reg) (0x7c0803a6U | (reg) << 21)
#define PPC_MTCTR(reg) (0x7c0903a6U | (reg) << 21)

// In ELFv2 an entry of the PLT starts with code for callers through a pointer, and this is where the rest is.
#define PPC_CALL_STUB_OFFSET 16

static inline uint32_t high_adjusted(uint64_t value)
{
    return bits_of(value + 0x8000, 31, 16);
}

static inline bool fits_two_halves(uint64_t value)
{
    return fits_signed(value + 0x8000, 32);
}

// Where a caller's TOC pointer is kept, from the stack pointer.
static inline uint32_t toc_save_offset(const Link *link)
{
    return link->target->has_descriptors ? 40 : 24;
}

// relocs.c
extern const RelocHooks ppc64le_relocs, ppc64be_relocs;

// calls.c
extern const ThunkHooks ppc64_thunks;
// Gives the distance for a branch's field, and restores the TOC pointer after it if need be. False if
// the branch is done with.
bool ppc64_route_branch(const Link *link, Worker *worker, RelocSite site, Referent referent,
                        uint64_t *distance);

// descriptors.c
// The address of the code, if `address` is that of a descriptor; or else `address`.
uint64_t ppc64_code_address(const Link *link, const InputSection *section, uint64_t address);
// The section of the code, if there is a descriptor at the offset; or else `section`.
InputSection *ppc64_code_section(const Link *link, InputSection *section, uint64_t offset);
// Wraps the scan, so that a descriptor keeps its function alive only if it is used itself.
void ppc64_scan_with_descriptors(const Link *link, Worker *worker, const RelocRun *run,
                                 void (*scan)(const Link *link, Worker *worker, const RelocRun *run));
// After the scan: drops the symbols of the functions that were collected.
void ppc64_drop_dead_descriptors(Link *link);

// toc.c
// After the scan: finds the objects and TOC entries whose code may be optimised.
void ppc64_survey_tocs(Link *link);
// For a TOC16_HA, TOC16_LO or TOC16_LO_DS. Rewrites the instruction if it can be cheaper, and changes
// `offset`, which counts from the TOC pointer, to suit. Returns whether that is still to be stored in its
// field.
bool ppc64_optimise_toc_use(const Link *link, RelocSite site, uint64_t *offset);

// pcrel.c
bool ppc64_can_bypass_got(const Link *link, RelocSite site);
bool ppc64_bypass_got(const Link *link, RelocSite site, uint64_t address);

// routines.c
void ppc64_define_routines(Link *link);
void ppc64_place_routines(Link *link);
