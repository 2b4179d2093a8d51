// LoongArch's relocations, after "ELF for the LoongArch Architecture". The stack machine of its first
// version is not supported.
#include "elf/arch/loongarch/loongarch.h"

#include "elf/arch/labels.h"

enum {
    FIELD_LABEL = 1,
    FIELD_PAGE_TOP, // the upper half of a distance in the extreme code model
    FIELD_BRANCH_16,
    FIELD_BRANCH_21,
    FIELD_BRANCH_26,
    FIELD_12,
    FIELD_20,
    FIELD_ROUNDED_20,
    FIELD_WORDS_20,
    FIELD_CALL,
};

static const InstructionField fields[] = {
    [FIELD_BRANCH_16] = {{{2, 16, 10}}, .alignment = 4},
    [FIELD_BRANCH_21] = {{{2, 16, 10}, {18, 5, 0}}, .alignment = 4},
    [FIELD_BRANCH_26] = {{{2, 16, 10}, {18, 10, 0}}, .alignment = 4},
    [FIELD_12] = {{{0, 12, 10}}},
    [FIELD_20] = {{{0, 20, 5}}},
    [FIELD_ROUNDED_20] = {{{12, 20, 5, true}}, 0x800},
    [FIELD_WORDS_20] = {{{2, 20, 5}}, .alignment = 4},
    [FIELD_CALL] = {{{18, 20, 5, true}, {2, 16, 42}}, 0x20000, 4},
};

enum { SPECIAL_PAGE = LABEL_KINDS, SPECIAL_LOW };

#define ROW(number, name, term, base, size, check, ...)                                                      \
    [number] = {"R_LARCH_" name, TERM_##term, BASE_##base, size, CHECK_##check, __VA_ARGS__}
#define LABEL(number, name, operation, size, bits)                                                           \
    [number] = LABEL_ROW("R_LARCH_" name, operation, size, bits)
#define PAGE(number, name, term)                                                                             \
    ROW(number, name, term, PAGE, 4, SIGNED, FIELD_ROUNDED_20, 32, 0, SPECIAL_PAGE)
#define WORDS(number, name, term) ROW(number, name, term, PLACE, 4, SIGNED, FIELD_WORDS_20, 22)
// The four instructions that can make up an address or a distance.
#define ABSOLUTE_PARTS(number, name, term)                                                                   \
    ROW(number, name "_HI20", term, NONE, 4, NONE, FIELD_20, 0, 12),                                         \
        ROW((number) + 1, name "_LO12", term, NONE, 4, NONE, FIELD_12, 0, 0, SPECIAL_LOW),                   \
        ROW((number) + 2, name "64_LO20", term, NONE, 4, NONE, FIELD_20, 0, 32, SPECIAL_LOW),                \
        ROW((number) + 3, name "64_HI12", term, NONE, 4, NONE, FIELD_12, 0, 52, SPECIAL_LOW)
#define RELATIVE_PARTS(number, name, infix, term)                                                            \
    PAGE(number, name infix "_HI20", term),                                                                  \
        ROW((number) + 1, name infix "_LO12", term, PAGE, 4, NONE, FIELD_12, 0, 0, SPECIAL_LOW),             \
        ROW((number) + 2, name "64" infix "_LO20", term, PAGE, 4, NONE, FIELD_PAGE_TOP, 0, 32, SPECIAL_LOW), \
        ROW((number) + 3, name "64" infix "_HI12", term, PAGE, 4, NONE, FIELD_PAGE_TOP, 0, 52, SPECIAL_LOW)

static const RelocSpec specs[] = {
    ROW(0, "NONE", NONE, NONE, 0, NONE, 0),
    ROW(1, "32", SYMBOL, NONE, 4, EITHER, 0),
    ROW(2, "64", SYMBOL, NONE, 8, NONE, 0),
    ROW(8, "TLS_DTPREL32", MODULE_OFFSET, NONE, 4, NONE, 0),
    ROW(9, "TLS_DTPREL64", MODULE_OFFSET, NONE, 8, NONE, 0),
    ROW(20, "MARK_LA", NONE, NONE, 0, NONE, 0),
    ROW(21, "MARK_PCREL", NONE, NONE, 0, NONE, 0),
    LABEL(47, "ADD8", ADD, 1, 0),
    LABEL(48, "ADD16", ADD, 2, 0),
    LABEL(50, "ADD32", ADD, 4, 0),
    LABEL(51, "ADD64", ADD, 8, 0),
    LABEL(52, "SUB8", SUBTRACT, 1, 0),
    LABEL(53, "SUB16", SUBTRACT, 2, 0),
    LABEL(55, "SUB32", SUBTRACT, 4, 0),
    LABEL(56, "SUB64", SUBTRACT, 8, 0),
    ROW(64, "B16", CALL, PLACE, 4, SIGNED, FIELD_BRANCH_16, 18),
    ROW(65, "B21", CALL, PLACE, 4, SIGNED, FIELD_BRANCH_21, 23),
    ROW(66, "B26", CALL, PLACE, 4, SIGNED, FIELD_BRANCH_26, 28),
    ABSOLUTE_PARTS(67, "ABS", SYMBOL),
    RELATIVE_PARTS(71, "PCALA", "", SYMBOL),
    RELATIVE_PARTS(75, "GOT", "_PC", GOT_ENTRY),
    ABSOLUTE_PARTS(79, "GOT", GOT_ENTRY),
    ABSOLUTE_PARTS(83, "TLS_LE", THREAD_OFFSET),
    RELATIVE_PARTS(87, "TLS_IE", "_PC", OFFSET_ENTRY),
    ABSOLUTE_PARTS(91, "TLS_IE", OFFSET_ENTRY),
    // Local-dynamic code asks for the symbol's own pair, too.
    PAGE(95, "TLS_LD_PC_HI20", PAIR_ENTRY),
    ROW(96, "TLS_LD_HI20", PAIR_ENTRY, NONE, 4, NONE, FIELD_20, 0, 12),
    PAGE(97, "TLS_GD_PC_HI20", PAIR_ENTRY),
    ROW(98, "TLS_GD_HI20", PAIR_ENTRY, NONE, 4, NONE, FIELD_20, 0, 12),
    ROW(99, "32_PCREL", SYMBOL, PLACE, 4, SIGNED, 0),
    ROW(100, "RELAX", NONE, NONE, 0, NONE, 0),
    ROW(102, "ALIGN", NONE, NONE, 0, NONE, 0),
    WORDS(103, "PCREL20_S2", SYMBOL),
    LABEL(105, "ADD6", ADD, 1, 6),
    LABEL(106, "SUB6", SUBTRACT, 1, 6),
    LABEL(107, "ADD_ULEB128", ADD, 0, 0),
    LABEL(108, "SUB_ULEB128", SUBTRACT, 0, 0),
    ROW(109, "64_PCREL", SYMBOL, PLACE, 8, NONE, 0),
    ROW(110, "CALL36", CALL, PLACE, 8, SIGNED, FIELD_CALL, 38),
    RELATIVE_PARTS(111, "TLS_DESC", "_PC", DESCRIPTOR_ENTRY),
    ABSOLUTE_PARTS(115, "TLS_DESC", DESCRIPTOR_ENTRY),
    ROW(119, "TLS_DESC_LD", DESCRIPTOR_CALL, PLACE, 4, NONE, 0),
    ROW(120, "TLS_DESC_CALL", DESCRIPTOR_CALL, PLACE, 4, NONE, 0),
    ROW(121, "TLS_LE_HI20_R", THREAD_OFFSET, NONE, 4, SIGNED, FIELD_ROUNDED_20, 32),
    ROW(122, "TLS_LE_ADD_R", NONE, NONE, 0, NONE, 0),
    ROW(123, "TLS_LE_LO12_R", THREAD_OFFSET, NONE, 4, NONE, FIELD_12),
    WORDS(124, "TLS_LD_PCREL20_S2", PAIR_ENTRY),
    WORDS(125, "TLS_GD_PCREL20_S2", PAIR_ENTRY),
    WORDS(126, "TLS_DESC_PCREL20_S2", DESCRIPTOR_ENTRY),
};

static const RelocModel reloc_model;

// The four instructions are adjacent, and each makes up for the sign extension of those before it.
static bool store_special(const ApplyStep *step, const RelocSpec *spec, uint64_t value)
{
    if (spec->field == FIELD_LABEL)
        return store_label(step, spec, value);
    uint64_t place = step->site.run->address + step->site.offset,
             address = value + align_down(place, 4 * KIB);
    bool is_third = spec->shift == 32;
    uint64_t distance =
        align_down(address + 0x80000000 + (address & 0x800 ? 4 * KIB - 4 * GIB : 0), 4 * KIB) -
        align_down(place - (is_third ? 8 : 12), 4 * KIB);
    uint8_t *code = step->site.run->output + step->site.offset;
    store_le32(code,
               field_insert(&fields[is_third ? FIELD_20 : FIELD_12], load_le32(code), distance, spec->shift));
    return true;
}

static inline bool has_upper_half(RelocSite site)
{
    const ElfReloc *third = site.reloc + 2;
    return site.reloc - site.run->relocs + 2 < site.run->count && third->offset == site.reloc->offset + 8 &&
           reloc_spec(&loongarch_relocs, third->type)->field == FIELD_PAGE_TOP;
}

// General-dynamic code has a relocation of its own for the first part only, and a GOT entry's for the rest.
static inline bool continues_pair(const RelocSpec *spec, uint32_t flags)
{
    return spec->special == SPECIAL_LOW && spec->term == TERM_GOT_ENTRY && (flags & IS_TLS);
}

static void apply_altered(const ApplyStep *step, RelocSpec spec)
{
    spec.special = 0;
    apply_one(&reloc_model, step, &spec);
}

static inline bool apply_special(const ApplyStep *step, const RelocSpec *spec)
{
    RelocSite site = step->site;
    if (site.reloc->type == LARCH_PCALA_LO12 &&
        (load_le32(site.run->input + site.offset) & 0xfc000000) == LA_JIRL) {
        uint64_t low = (uint64_t)sign_extend(step->referent.address + (uint64_t)site.reloc->addend, 12);
        store_any_instruction(&reloc_model, step, &(RelocSpec){.size = 4, .field = FIELD_BRANCH_16}, low);
        return true;
    }
    bool is_pair = continues_pair(spec, step->referent.flags);
    if (!is_pair && !(spec->special == SPECIAL_PAGE && has_upper_half(site)))
        return false;
    RelocSpec altered = *spec;
    altered.check = CHECK_NONE;
    altered.term = is_pair ? TERM_PAIR_ENTRY : spec->term;
    apply_altered(step, altered);
    return true;
}

static inline bool scan_special(const ScanStep *step, const RelocSpec *spec)
{
    if (!continues_pair(spec, step->flags))
        return spec->special < LABEL_KINDS && scan_label(step);
    scan_need(step, NEEDS_TLS_PAIR);
    return true;
}

#define DROPPED(type)                                                                                        \
    {                                                                                                        \
        type, {LA_NOP},                                                                                      \
        {                                                                                                    \
            LA_NOP                                                                                           \
        }                                                                                                    \
    }

// However a descriptor's address is made, the last two instructions can put the thread offset in a0.
const TlsRewrite loongarch_tls_rewrites[] = {
    {LARCH_TLS_DESC_LD, {LA_LU12I | LA_A0, LARCH_TLS_LE_HI20}, {LA_PCALAU12I | LA_A0, LARCH_TLS_IE_PC_HI20}},
    {LARCH_TLS_DESC_CALL,
     {LA(LA_ORI, LA_A0, LA_A0, 0), LARCH_TLS_LE_LO12},
     {LA(LA_LD, LA_A0, LA_A0, 0), LARCH_TLS_IE_PC_LO12}},
    DROPPED(111),
    DROPPED(112),
    DROPPED(113),
    DROPPED(114),
    DROPPED(115),
    DROPPED(116),
    DROPPED(117),
    DROPPED(118),
    DROPPED(126),
    {0},
};

static uint32_t tls_sequence_length(RelocSite site)
{
    return specs[site.reloc->type].term >= TERM_DESCRIPTOR_ENTRY;
}

static const RelocModel reloc_model = {
    .specs = specs,
    .spec_count = COUNT_OF(specs),
    .common_types = {LARCH_B26, LARCH_RELAX, R_LARCH_64, R_LARCH_32},
    .tls_sequence_length = tls_sequence_length,
    .rewrite_tls = rewrite_by_table,
    .fields = fields,
    .store_special = store_special,
    .scan_special = scan_special,
    .apply_special = apply_special,
    .refuses_entry_addends = true,
};

DEFINE_RELOC_HOOKS(loongarch_relocs, reloc_model, .specs = specs, .spec_count = COUNT_OF(specs),
                   .fields = fields);
