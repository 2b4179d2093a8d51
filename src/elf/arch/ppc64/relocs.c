// 64-bit PowerPC's relocations, after the ELFv1 and ELFv2 ABIs. A 16-bit field's relocation points at its
// own half of the instruction, so one table serves both byte orders.
#include "elf/arch/ppc64/ppc64.h"

#include "elf/reloc/apply_loop.h"
#include "elf/reloc/scan_loop.h"

enum {
    FIELD_HALF = 1,
    FIELD_ADJUSTED,
    FIELD_BRANCH_24,
    FIELD_BRANCH_14,
    FIELD_WORDS,
    FIELD_QUADWORDS,
    // These have no runs.
    FIELD_DS, // one of the last two, by the instruction
    FIELD_PREFIXED,
    FIELD_KINDS,
};

static const InstructionField fields[FIELD_KINDS] = {
    [FIELD_HALF] = {{{0, 16, 0}}},
    [FIELD_ADJUSTED] = {{{0, 16, 0, true}}, 0x8000},
    [FIELD_BRANCH_24] = {{{2, 24, 2}}, .alignment = 4},
    [FIELD_BRANCH_14] = {{{2, 14, 2}}, .alignment = 4},
    [FIELD_WORDS] = {{{2, 14, 2}}, .alignment = 4},
    [FIELD_QUADWORDS] = {{{4, 12, 4}}, .alignment = 16},
    [FIELD_DS] = {.alignment = 4},
};

enum { SPECIAL_BRANCH = 1, SPECIAL_INLINE_PLT, SPECIAL_TOC };

#define ROW(number, name, term, base, size, check, ...)                                                      \
    [number] = {"R_PPC64_" name, TERM_##term, BASE_##base, size, CHECK_##check, __VA_ARGS__}
#define MARKER(number, name) ROW(number, name, NONE, NONE, 0, NONE, 0)
#define BRANCH(number, name, bits)                                                                           \
    ROW(number, name, CALL, PLACE, 4, SIGNED, FIELD_BRANCH_##bits, (bits) + 2, 0, SPECIAL_BRANCH)
#define PREFIXED(number, name, term, base) ROW(number, name, term, base, 8, SIGNED, FIELD_PREFIXED, 34)
// A whole 16-bit value, and then the halves of a 32-bit one.
#define HALVES(number, name, suffix, field, term, base)                                                      \
    ROW(number, name suffix, term, base, 2, SIGNED, FIELD_##field, 16),                                      \
        ROW((number) + 1, name "_LO" suffix, term, base, 2, NONE, FIELD_##field),                            \
        ROW((number) + 2, name "_HI", term, base, 2, SIGNED, FIELD_HALF, 32, 16),                            \
        ROW((number) + 3, name "_HA", term, base, 2, SIGNED, FIELD_ADJUSTED, 32, 16)
#define DS_FORMS(number, name, term, base)                                                                   \
    ROW(number, name "_DS", term, base, 2, SIGNED, FIELD_DS, 16),                                            \
        ROW((number) + 1, name "_LO_DS", term, base, 2, NONE, FIELD_DS)
// A quarter of a 64-bit value, as it is and adjusted.
#define QUARTER(number, name, term, base, shift)                                                             \
    ROW(number, name, term, base, 2, NONE, FIELD_HALF, 0, shift),                                            \
        ROW((number) + 1, name "A", term, base, 2, NONE, FIELD_ADJUSTED, 0, shift)
#define QUARTERS(high, higher, name, term, base)                                                             \
    QUARTER(high, name "_HIGH", term, base, 16), QUARTER(higher, name "_HIGHER", term, base, 32),            \
        QUARTER((higher) + 2, name "_HIGHEST", term, base, 48)

static const RelocSpec specs[] = {
    MARKER(0, "NONE"),
    ROW(1, "ADDR32", SYMBOL, NONE, 4, EITHER, 0),
    ROW(2, "ADDR24", SYMBOL, NONE, 4, SIGNED, FIELD_BRANCH_24, 26),
    HALVES(3, "ADDR16", "", HALF, SYMBOL, NONE),
    ROW(7, "ADDR14", SYMBOL, NONE, 4, SIGNED, FIELD_BRANCH_14, 16),
    BRANCH(10, "REL24", 24),
    BRANCH(11, "REL14", 14),
    HALVES(14, "GOT16", "", HALF, GOT_ENTRY, GOT),
    ROW(24, "UADDR32", SYMBOL, NONE, 4, EITHER, 0),
    ROW(25, "UADDR16", SYMBOL, NONE, 2, EITHER, 0),
    ROW(26, "REL32", SYMBOL, PLACE, 4, SIGNED, 0),
    // Code that does the PLT's work itself can as well load the function's address from the GOT.
    ROW(31, "PLT16_HA", GOT_ENTRY, GOT, 2, SIGNED, FIELD_ADJUSTED, 32, 16, SPECIAL_INLINE_PLT),
    ROW(60, "PLT16_LO_DS", GOT_ENTRY, GOT, 2, NONE, FIELD_DS, 0, 0, SPECIAL_INLINE_PLT),
    PREFIXED(134, "PLT_PCREL34", GOT_ENTRY, PLACE),
    PREFIXED(135, "PLT_PCREL34_NOTOC", GOT_ENTRY, PLACE),
    MARKER(119, "PLTSEQ"),
    MARKER(120, "PLTCALL"),
    MARKER(121, "PLTSEQ_NOTOC"),
    MARKER(122, "PLTCALL_NOTOC"),
    ROW(38, "ADDR64", SYMBOL, NONE, 8, NONE, 0),
    QUARTERS(110, 39, "ADDR16", SYMBOL, NONE),
    ROW(43, "UADDR64", SYMBOL, NONE, 8, NONE, 0),
    ROW(44, "REL64", SYMBOL, PLACE, 8, NONE, 0),
    ROW(47, "TOC16", SYMBOL, GOT, 2, SIGNED, FIELD_HALF, 16),
    ROW(48, "TOC16_LO", SYMBOL, GOT, 2, NONE, FIELD_HALF, 0, 0, SPECIAL_TOC),
    ROW(49, "TOC16_HI", SYMBOL, GOT, 2, SIGNED, FIELD_HALF, 32, 16),
    ROW(50, "TOC16_HA", SYMBOL, GOT, 2, SIGNED, FIELD_ADJUSTED, 32, 16, SPECIAL_TOC),
    ROW(51, "TOC", GOT, NONE, 8, NONE, 0),
    DS_FORMS(56, "ADDR16", SYMBOL, NONE),
    DS_FORMS(58, "GOT16", GOT_ENTRY, GOT),
    ROW(63, "TOC16_DS", SYMBOL, GOT, 2, SIGNED, FIELD_DS, 16),
    ROW(64, "TOC16_LO_DS", SYMBOL, GOT, 2, NONE, FIELD_DS, 0, 0, SPECIAL_TOC),
    MARKER(67, "TLS"),
    HALVES(69, "TPREL16", "", HALF, THREAD_OFFSET, NONE),
    ROW(73, "TPREL64", THREAD_OFFSET, NONE, 8, NONE, 0),
    HALVES(74, "DTPREL16", "", HALF, MODULE_OFFSET, NONE),
    ROW(78, "DTPREL64", MODULE_OFFSET, NONE, 8, NONE, 0),
    HALVES(79, "GOT_TLSGD16", "", HALF, PAIR_ENTRY, GOT),
    HALVES(83, "GOT_TLSLD16", "", HALF, MODULE_ENTRY, GOT),
    HALVES(87, "GOT_TPREL16", "_DS", DS, OFFSET_ENTRY, GOT),
    DS_FORMS(95, "TPREL16", THREAD_OFFSET, NONE),
    QUARTERS(112, 97, "TPREL16", THREAD_OFFSET, NONE),
    DS_FORMS(101, "DTPREL16", MODULE_OFFSET, NONE),
    QUARTERS(114, 103, "DTPREL16", MODULE_OFFSET, NONE),
    MARKER(107, "TLSGD"),
    MARKER(108, "TLSLD"),
    MARKER(109, "TOCSAVE"),
    BRANCH(116, "REL24_NOTOC", 24),
    MARKER(118, "ENTRY"),
    MARKER(123, "PCREL_OPT"),
    BRANCH(124, "REL24_P9NOTOC", 24),
    PREFIXED(128, "D34", SYMBOL, NONE),
    PREFIXED(132, "PCREL34", SYMBOL, PLACE),
    PREFIXED(133, "GOT_PCREL34", GOT_ENTRY, PLACE),
    PREFIXED(146, "TPREL34", THREAD_OFFSET, NONE),
    PREFIXED(147, "DTPREL34", MODULE_OFFSET, NONE),
    PREFIXED(148, "GOT_TLSGD_PCREL34", PAIR_ENTRY, PLACE),
    PREFIXED(149, "GOT_TLSLD_PCREL34", MODULE_ENTRY, PLACE),
    PREFIXED(150, "GOT_TPREL_PCREL34", OFFSET_ENTRY, PLACE),
    QUARTERS(240, 242, "REL16", SYMBOL, PLACE),
    HALVES(249, "REL16", "", HALF, SYMBOL, PLACE),
};

static const RelocModel little_model, big_model;

// These count in quadwords, and have more of their opcode where the low bits would be.
static bool is_dq_form(uint32_t instruction)
{
    uint32_t opcode = instruction >> 26;
    return opcode == 6 || opcode == 56 || (opcode == 61 && (instruction & 3) == 1);
}

static bool store_special(const ApplyStep *step, const RelocSpec *spec, uint64_t value)
{
    RelocSite site = step->site;
    bool big_endian = step->link->form.big_endian;
    uint8_t *code = site.run->output + site.offset;
    if (spec->field == FIELD_PREFIXED) {
        uint32_t prefix = (uint32_t)load_uint(code, 4, big_endian),
                 suffix = (uint32_t)load_uint(code + 4, 4, big_endian);
        EMIT(step->link, code, (prefix & ~0x3ffffU) | bits_of(value, 33, 16),
             (suffix & ~0xffffU) | bits_of(value, 15, 0));
        return fits_signed(value, 34);
    }
    uint64_t before = big_endian ? 2 : 0;
    bool is_dq = site_has_room(site, before, 4 - before) &&
                 is_dq_form((uint32_t)load_uint(code - before, 4, big_endian));
    const InstructionField *field = &fields[is_dq ? FIELD_QUADWORDS : FIELD_WORDS];
    store_uint(code, field_insert(field, load_uint(code, 2, big_endian), value, 0), 2, big_endian);
    if (is_dq && value % field->alignment)
        report_reloc(step->link, step->worker, site.run, site.reloc,
                     "is misaligned: its instruction needs a multiple of 16");
    return (is_dq || value % 4 == 0) && (spec->check == CHECK_NONE || fits_signed(value, 16));
}

static inline bool scan_special(const ScanStep *step, const RelocSpec *spec)
{
    const Link *link = step->link;
    if (spec->special == SPECIAL_TOC)
        return false;
    if (spec->special == SPECIAL_INLINE_PLT && link->target->has_descriptors)
        report_reloc(link, step->worker, step->site.run, step->site.reloc,
                     "is not supported for ELFv1; compile without -fno-plt and -mlongcall");
    // Stubs count from the TOC pointer.
    if (step->flags & (IS_PREEMPTIBLE | IS_IFUNC))
        set_once(&link->scanner->needs_got_base);
    return false;
}

static inline bool apply_special(const ApplyStep *step, const RelocSpec *spec)
{
    const Link *link = step->link;
    if (spec->special == SPECIAL_INLINE_PLT)
        return false;
    uint64_t distance = step->referent.address + (uint64_t)step->site.reloc->addend - got_origin(link);
    if (spec->special == SPECIAL_TOC
            ? ppc64_optimise_toc_use(link, step->site, &distance)
            : ppc64_route_branch(link, step->worker, step->site, step->referent, &distance))
        store_any_instruction(link->form.big_endian ? &big_model : &little_model, step, spec, distance);
    return true;
}

#define MODEL(is_big_endian)                                                                                 \
    {.specs = specs,                                                                                         \
     .spec_count = COUNT_OF(specs),                                                                          \
     .big_endian = (is_big_endian),                                                                          \
     .common_types = {R_PPC64_REL24, R_PPC64_TOC16_HA, R_PPC64_ADDR64, R_PPC64_ADDR32},                      \
     .can_bypass_got = ppc64_can_bypass_got,                                                                 \
     .bypass_got = ppc64_bypass_got,                                                                         \
     .fields = fields,                                                                                       \
     .store_special = store_special,                                                                         \
     .scan_special = scan_special,                                                                           \
     .apply_special = apply_special,                                                                         \
     .refuses_entry_addends = true}

static const RelocModel little_model = MODEL(false), big_model = MODEL(true);

DEFINE_RELOC_HOOKS(ppc64le_relocs, little_model, .specs = specs, .spec_count = COUNT_OF(specs),
                   .fields = fields);
DEFINE_RELOC_LOOPS(big, big_model)

static void scan_big(const Link *link, Worker *worker, const RelocRun *run)
{
    ppc64_scan_with_descriptors(link, worker, run, big_scan);
}

const RelocHooks ppc64be_relocs = {specs, COUNT_OF(specs), scan_big, big_apply, big_apply_unloaded, fields};
