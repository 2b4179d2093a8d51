// AArch64's relocations, after "ELF for the Arm 64-bit Architecture".
#include "elf/arch/aarch64/aarch64.h"

#include "elf/reloc/apply_loop.h"
#include "elf/reloc/scan_loop.h"

enum {
    FIELD_OFFSET_26 = 1,
    FIELD_OFFSET_19,
    FIELD_OFFSET_14,
    FIELD_ADR,
    FIELD_LOW_12,
    FIELD_ACCESS_16,
    FIELD_ACCESS_32,
    FIELD_ACCESS_64,
    FIELD_ACCESS_128,
    FIELD_LOW_15,
    FIELD_MOVE,
    FIELD_SIGNED_MOVE, // MOVZ or MOVN
};

static const InstructionField fields[] = {
    [FIELD_OFFSET_26] = {{{2, 26, 0}}, .alignment = 4},
    [FIELD_OFFSET_19] = {{{2, 19, 5}}, .alignment = 4},
    [FIELD_OFFSET_14] = {{{2, 14, 5}}, .alignment = 4},
    [FIELD_ADR] = {{{0, 2, 29}, {2, 19, 5}}},
    [FIELD_LOW_12] = {{{0, 12, 10}}},
    [FIELD_ACCESS_16] = {{{1, 11, 10}}, .alignment = 2},
    [FIELD_ACCESS_32] = {{{2, 10, 10}}, .alignment = 4},
    [FIELD_ACCESS_64] = {{{3, 9, 10}}, .alignment = 8},
    [FIELD_ACCESS_128] = {{{4, 8, 10}}, .alignment = 16},
    [FIELD_LOW_15] = {{{3, 12, 10}}, .alignment = 8},
    [FIELD_MOVE] = {{{0, 16, 5}}},
    [FIELD_SIGNED_MOVE] = {{{0, 16, 5}}, .negative = NEGATIVE_INVERTED, .positive_bit = 30},
};

enum { SPECIAL_BRANCH = 1, SPECIAL_ADD, SPECIAL_DISTANCE };

#define DATA(number, name, term, base, size, check)                                                          \
    [number] = {"R_AARCH64_" #name, TERM_##term, BASE_##base, size, CHECK_##check}
#define DISTANCE(number, name, size, check)                                                                  \
    [number] = {"R_AARCH64_" #name, TERM_SYMBOL, BASE_PLACE, size, CHECK_##check, .special = SPECIAL_DISTANCE}
#define ROW(number, name, term, base, field, check, ...)                                                     \
    [number] = {"R_AARCH64_" #name, TERM_##term, BASE_##base, 4, CHECK_##check, FIELD_##field, __VA_ARGS__}

static const RelocSpec specs[] = {
    DATA(0, NONE, NONE, NONE, 0, NONE),
    DATA(257, ABS64, SYMBOL, NONE, 8, NONE),
    DATA(258, ABS32, SYMBOL, NONE, 4, EITHER),
    DATA(259, ABS16, SYMBOL, NONE, 2, EITHER),
    DISTANCE(260, PREL64, 8, NONE),
    DISTANCE(261, PREL32, 4, SIGNED),
    DISTANCE(262, PREL16, 2, SIGNED),
    DATA(307, GOTREL64, SYMBOL, GOT, 8, NONE),
    DATA(308, GOTREL32, SYMBOL, GOT, 4, SIGNED),
    DATA(314, PLT32, CALL, PLACE, 4, SIGNED),
    DATA(315, GOTPCREL32, GOT_ENTRY, PLACE, 4, SIGNED),
    ROW(263, MOVW_UABS_G0, SYMBOL, NONE, MOVE, UNSIGNED, 16),
    ROW(264, MOVW_UABS_G0_NC, SYMBOL, NONE, MOVE, NONE, 0),
    ROW(265, MOVW_UABS_G1, SYMBOL, NONE, MOVE, UNSIGNED, 32, .shift = 16),
    ROW(266, MOVW_UABS_G1_NC, SYMBOL, NONE, MOVE, NONE, 0, .shift = 16),
    ROW(267, MOVW_UABS_G2, SYMBOL, NONE, MOVE, UNSIGNED, 48, .shift = 32),
    ROW(268, MOVW_UABS_G2_NC, SYMBOL, NONE, MOVE, NONE, 0, .shift = 32),
    ROW(269, MOVW_UABS_G3, SYMBOL, NONE, MOVE, NONE, 0, .shift = 48),
    ROW(270, MOVW_SABS_G0, SYMBOL, NONE, SIGNED_MOVE, SIGNED, 17),
    ROW(271, MOVW_SABS_G1, SYMBOL, NONE, SIGNED_MOVE, SIGNED, 33, .shift = 16),
    ROW(272, MOVW_SABS_G2, SYMBOL, NONE, SIGNED_MOVE, SIGNED, 49, .shift = 32),
    ROW(273, LD_PREL_LO19, SYMBOL, PLACE, OFFSET_19, SIGNED, 21, .special = SPECIAL_DISTANCE),
    ROW(274, ADR_PREL_LO21, SYMBOL, PLACE, ADR, SIGNED, 21, .special = SPECIAL_DISTANCE),
    ROW(275, ADR_PREL_PG_HI21, SYMBOL, PAGE, ADR, SIGNED, 33, .shift = 12, .special = SPECIAL_DISTANCE),
    ROW(276, ADR_PREL_PG_HI21_NC, SYMBOL, PAGE, ADR, NONE, 0, .shift = 12, .special = SPECIAL_DISTANCE),
    ROW(277, ADD_ABS_LO12_NC, SYMBOL, PAGE, LOW_12, NONE, 0, .special = SPECIAL_ADD),
    ROW(278, LDST8_ABS_LO12_NC, SYMBOL, PAGE, LOW_12, NONE, 0),
    ROW(284, LDST16_ABS_LO12_NC, SYMBOL, PAGE, ACCESS_16, NONE, 0),
    ROW(285, LDST32_ABS_LO12_NC, SYMBOL, PAGE, ACCESS_32, NONE, 0),
    ROW(286, LDST64_ABS_LO12_NC, SYMBOL, PAGE, ACCESS_64, NONE, 0),
    ROW(299, LDST128_ABS_LO12_NC, SYMBOL, PAGE, ACCESS_128, NONE, 0),
    ROW(279, TSTBR14, CALL, PLACE, OFFSET_14, SIGNED, 16, .special = SPECIAL_BRANCH),
    ROW(280, CONDBR19, CALL, PLACE, OFFSET_19, SIGNED, 21, .special = SPECIAL_BRANCH),
    ROW(282, JUMP26, CALL, PLACE, OFFSET_26, SIGNED, 28, .special = SPECIAL_BRANCH),
    ROW(283, CALL26, CALL, PLACE, OFFSET_26, SIGNED, 28, .special = SPECIAL_BRANCH),
    ROW(287, MOVW_PREL_G0, SYMBOL, PLACE, SIGNED_MOVE, SIGNED, 17, .special = SPECIAL_DISTANCE),
    ROW(288, MOVW_PREL_G0_NC, SYMBOL, PLACE, MOVE, NONE, 0, .special = SPECIAL_DISTANCE),
    ROW(289, MOVW_PREL_G1, SYMBOL, PLACE, SIGNED_MOVE, SIGNED, 33, .shift = 16, .special = SPECIAL_DISTANCE),
    ROW(290, MOVW_PREL_G1_NC, SYMBOL, PLACE, MOVE, NONE, 0, .shift = 16, .special = SPECIAL_DISTANCE),
    ROW(291, MOVW_PREL_G2, SYMBOL, PLACE, SIGNED_MOVE, SIGNED, 49, .shift = 32, .special = SPECIAL_DISTANCE),
    ROW(292, MOVW_PREL_G2_NC, SYMBOL, PLACE, MOVE, NONE, 0, .shift = 32, .special = SPECIAL_DISTANCE),
    ROW(293, MOVW_PREL_G3, SYMBOL, PLACE, SIGNED_MOVE, NONE, 0, .shift = 48, .special = SPECIAL_DISTANCE),
    ROW(300, MOVW_GOTOFF_G0, GOT_ENTRY, GOT, SIGNED_MOVE, SIGNED, 17),
    ROW(301, MOVW_GOTOFF_G0_NC, GOT_ENTRY, GOT, MOVE, NONE, 0),
    ROW(302, MOVW_GOTOFF_G1, GOT_ENTRY, GOT, SIGNED_MOVE, SIGNED, 33, .shift = 16),
    ROW(303, MOVW_GOTOFF_G1_NC, GOT_ENTRY, GOT, MOVE, NONE, 0, .shift = 16),
    ROW(304, MOVW_GOTOFF_G2, GOT_ENTRY, GOT, SIGNED_MOVE, SIGNED, 49, .shift = 32),
    ROW(305, MOVW_GOTOFF_G2_NC, GOT_ENTRY, GOT, MOVE, NONE, 0, .shift = 32),
    ROW(306, MOVW_GOTOFF_G3, GOT_ENTRY, GOT, SIGNED_MOVE, NONE, 0, .shift = 48),
    ROW(309, GOT_LD_PREL19, GOT_ENTRY, PLACE, OFFSET_19, SIGNED, 21),
    ROW(310, LD64_GOTOFF_LO15, GOT_ENTRY, GOT, LOW_15, UNSIGNED, 15),
    ROW(311, ADR_GOT_PAGE, GOT_ENTRY, PAGE, ADR, SIGNED, 33, .shift = 12),
    ROW(312, LD64_GOT_LO12_NC, GOT_ENTRY, PAGE, ACCESS_64, NONE, 0),
    ROW(313, LD64_GOTPAGE_LO15, GOT_ENTRY, GOT_PAGE, LOW_15, UNSIGNED, 15),
    ROW(512, TLSGD_ADR_PREL21, PAIR_ENTRY, PLACE, ADR, SIGNED, 21),
    ROW(513, TLSGD_ADR_PAGE21, PAIR_ENTRY, PAGE, ADR, SIGNED, 33, .shift = 12),
    ROW(514, TLSGD_ADD_LO12_NC, PAIR_ENTRY, PAGE, LOW_12, NONE, 0),
    ROW(515, TLSGD_MOVW_G1, PAIR_ENTRY, GOT, SIGNED_MOVE, SIGNED, 33, .shift = 16),
    ROW(516, TLSGD_MOVW_G0_NC, PAIR_ENTRY, GOT, MOVE, NONE, 0),
    ROW(517, TLSLD_ADR_PREL21, MODULE_ENTRY, PLACE, ADR, SIGNED, 21),
    ROW(518, TLSLD_ADR_PAGE21, MODULE_ENTRY, PAGE, ADR, SIGNED, 33, .shift = 12),
    ROW(519, TLSLD_ADD_LO12_NC, MODULE_ENTRY, PAGE, LOW_12, NONE, 0),
    ROW(520, TLSLD_MOVW_G1, MODULE_ENTRY, GOT, SIGNED_MOVE, SIGNED, 33, .shift = 16),
    ROW(521, TLSLD_MOVW_G0_NC, MODULE_ENTRY, GOT, MOVE, NONE, 0),
    ROW(522, TLSLD_LD_PREL19, MODULE_ENTRY, PLACE, OFFSET_19, SIGNED, 21),
    ROW(523, TLSLD_MOVW_DTPREL_G2, MODULE_OFFSET, NONE, SIGNED_MOVE, SIGNED, 49, .shift = 32),
    ROW(524, TLSLD_MOVW_DTPREL_G1, MODULE_OFFSET, NONE, SIGNED_MOVE, SIGNED, 33, .shift = 16),
    ROW(525, TLSLD_MOVW_DTPREL_G1_NC, MODULE_OFFSET, NONE, MOVE, NONE, 0, .shift = 16),
    ROW(526, TLSLD_MOVW_DTPREL_G0, MODULE_OFFSET, NONE, SIGNED_MOVE, SIGNED, 17),
    ROW(527, TLSLD_MOVW_DTPREL_G0_NC, MODULE_OFFSET, NONE, MOVE, NONE, 0),
    ROW(528, TLSLD_ADD_DTPREL_HI12, MODULE_OFFSET, NONE, LOW_12, UNSIGNED, 24, .shift = 12),
    ROW(529, TLSLD_ADD_DTPREL_LO12, MODULE_OFFSET, NONE, LOW_12, UNSIGNED, 12),
    ROW(530, TLSLD_ADD_DTPREL_LO12_NC, MODULE_OFFSET, NONE, LOW_12, NONE, 0),
    ROW(531, TLSLD_LDST8_DTPREL_LO12, MODULE_OFFSET, NONE, LOW_12, UNSIGNED, 12),
    ROW(532, TLSLD_LDST8_DTPREL_LO12_NC, MODULE_OFFSET, NONE, LOW_12, NONE, 0),
    ROW(533, TLSLD_LDST16_DTPREL_LO12, MODULE_OFFSET, NONE, ACCESS_16, UNSIGNED, 12),
    ROW(534, TLSLD_LDST16_DTPREL_LO12_NC, MODULE_OFFSET, NONE, ACCESS_16, NONE, 0),
    ROW(535, TLSLD_LDST32_DTPREL_LO12, MODULE_OFFSET, NONE, ACCESS_32, UNSIGNED, 12),
    ROW(536, TLSLD_LDST32_DTPREL_LO12_NC, MODULE_OFFSET, NONE, ACCESS_32, NONE, 0),
    ROW(537, TLSLD_LDST64_DTPREL_LO12, MODULE_OFFSET, NONE, ACCESS_64, UNSIGNED, 12),
    ROW(538, TLSLD_LDST64_DTPREL_LO12_NC, MODULE_OFFSET, NONE, ACCESS_64, NONE, 0),
    ROW(572, TLSLD_LDST128_DTPREL_LO12, MODULE_OFFSET, NONE, ACCESS_128, UNSIGNED, 12),
    ROW(573, TLSLD_LDST128_DTPREL_LO12_NC, MODULE_OFFSET, NONE, ACCESS_128, NONE, 0),
    ROW(539, TLSIE_MOVW_GOTTPREL_G1, OFFSET_ENTRY, GOT, SIGNED_MOVE, SIGNED, 33, .shift = 16),
    ROW(540, TLSIE_MOVW_GOTTPREL_G0_NC, OFFSET_ENTRY, GOT, MOVE, NONE, 0),
    ROW(541, TLSIE_ADR_GOTTPREL_PAGE21, OFFSET_ENTRY, PAGE, ADR, SIGNED, 33, .shift = 12),
    ROW(542, TLSIE_LD64_GOTTPREL_LO12_NC, OFFSET_ENTRY, PAGE, ACCESS_64, NONE, 0),
    ROW(543, TLSIE_LD_GOTTPREL_PREL19, OFFSET_ENTRY, PLACE, OFFSET_19, SIGNED, 21),
    ROW(544, TLSLE_MOVW_TPREL_G2, THREAD_OFFSET, NONE, SIGNED_MOVE, SIGNED, 49, .shift = 32),
    ROW(545, TLSLE_MOVW_TPREL_G1, THREAD_OFFSET, NONE, SIGNED_MOVE, SIGNED, 33, .shift = 16),
    ROW(546, TLSLE_MOVW_TPREL_G1_NC, THREAD_OFFSET, NONE, MOVE, NONE, 0, .shift = 16),
    ROW(547, TLSLE_MOVW_TPREL_G0, THREAD_OFFSET, NONE, SIGNED_MOVE, SIGNED, 17),
    ROW(548, TLSLE_MOVW_TPREL_G0_NC, THREAD_OFFSET, NONE, MOVE, NONE, 0),
    ROW(549, TLSLE_ADD_TPREL_HI12, THREAD_OFFSET, NONE, LOW_12, UNSIGNED, 24, .shift = 12),
    ROW(550, TLSLE_ADD_TPREL_LO12, THREAD_OFFSET, NONE, LOW_12, UNSIGNED, 12),
    ROW(551, TLSLE_ADD_TPREL_LO12_NC, THREAD_OFFSET, NONE, LOW_12, NONE, 0),
    ROW(552, TLSLE_LDST8_TPREL_LO12, THREAD_OFFSET, NONE, LOW_12, UNSIGNED, 12),
    ROW(553, TLSLE_LDST8_TPREL_LO12_NC, THREAD_OFFSET, NONE, LOW_12, NONE, 0),
    ROW(554, TLSLE_LDST16_TPREL_LO12, THREAD_OFFSET, NONE, ACCESS_16, UNSIGNED, 12),
    ROW(555, TLSLE_LDST16_TPREL_LO12_NC, THREAD_OFFSET, NONE, ACCESS_16, NONE, 0),
    ROW(556, TLSLE_LDST32_TPREL_LO12, THREAD_OFFSET, NONE, ACCESS_32, UNSIGNED, 12),
    ROW(557, TLSLE_LDST32_TPREL_LO12_NC, THREAD_OFFSET, NONE, ACCESS_32, NONE, 0),
    ROW(558, TLSLE_LDST64_TPREL_LO12, THREAD_OFFSET, NONE, ACCESS_64, UNSIGNED, 12),
    ROW(559, TLSLE_LDST64_TPREL_LO12_NC, THREAD_OFFSET, NONE, ACCESS_64, NONE, 0),
    ROW(570, TLSLE_LDST128_TPREL_LO12, THREAD_OFFSET, NONE, ACCESS_128, UNSIGNED, 12),
    ROW(571, TLSLE_LDST128_TPREL_LO12_NC, THREAD_OFFSET, NONE, ACCESS_128, NONE, 0),
    ROW(560, TLSDESC_LD_PREL19, DESCRIPTOR_ENTRY, PLACE, OFFSET_19, SIGNED, 21),
    ROW(561, TLSDESC_ADR_PREL21, DESCRIPTOR_ENTRY, PLACE, ADR, SIGNED, 21),
    ROW(562, TLSDESC_ADR_PAGE21, DESCRIPTOR_ENTRY, PAGE, ADR, SIGNED, 33, .shift = 12),
    ROW(563, TLSDESC_LD64_LO12, DESCRIPTOR_ENTRY, PAGE, ACCESS_64, NONE, 0),
    ROW(564, TLSDESC_ADD_LO12, DESCRIPTOR_ENTRY, PAGE, LOW_12, NONE, 0),
    ROW(565, TLSDESC_OFF_G1, DESCRIPTOR_ENTRY, GOT, SIGNED_MOVE, SIGNED, 33, .shift = 16),
    ROW(566, TLSDESC_OFF_G0_NC, DESCRIPTOR_ENTRY, GOT, MOVE, NONE, 0),
    DATA(567, TLSDESC_LDR, DESCRIPTOR_CALL, PLACE, 4, NONE),
    DATA(568, TLSDESC_ADD, DESCRIPTOR_CALL, PLACE, 4, NONE),
    DATA(569, TLSDESC_CALL, DESCRIPTOR_CALL, PLACE, 4, NONE),
    DATA(1029, TLS_DTPREL, MODULE_OFFSET, NONE, 8, NONE),
};

static const RelocModel reloc_model;

// ---- Loads through the GOT ----

// The two halves may lie far apart, so every ADRP and every LDR of a symbol is rewritten, or none is.
static inline bool can_bypass_got(const Link *link, RelocSite site)
{
    return (site.reloc->type == R_AARCH64_ADR_GOT_PAGE || site.reloc->type == R_AARCH64_LD64_GOT_LO12_NC) &&
           !link->options->emit_relocs;
}

bool aarch64_bypasses_got(const Link *link, const RelocRun *run, const ElfReloc *reloc)
{
    return can_bypass_got(link, (RelocSite){run, reloc, reloc->offset - run->start});
}

// A load into a vector register cannot become an addition. The link then starts again without this.
static bool bypass_got(const Link *link, RelocSite site, uint64_t address)
{
    uint8_t *code = site.run->output + site.offset;
    uint64_t place = site.run->address + site.offset;
    uint32_t instruction = load_le32(code);
    if (site.reloc->type == R_AARCH64_ADR_GOT_PAGE)
        return aim_instruction(link, R_AARCH64_ADR_PREL_PG_HI21, code, place, address);
    store_le32(code, A64_ADD | bits_of(address, 11, 0) << 10 | bits_of(instruction, 9, 0));
    return (instruction & A64_IMMEDIATE_OPCODE) == A64_LDR;
}

// ---- Branches and addresses ----

ALWAYS_INLINE void apply_branch(const ApplyStep *step, const RelocSpec *spec)
{
    uint64_t place = step->site.run->address + step->site.offset, destination;
    // A branch to an undefined weak symbol does nothing.
    if (!call_destination(step->link, step->referent, step->site.reloc->addend, &destination))
        destination = place + 4;
    ThunkNeed need;
    if (UNLIKELY(!fits_signed(destination - place, 28)) &&
        aarch64_thunks.find_need(step->link, step->site, step->referent, &need))
        find_thunk(step->link, step->site, &need, &destination);
    store_field(&reloc_model, step, spec, destination - place);
}

// ADRP and then ADD, of one register, become NOP and ADR when the symbol is near.
static inline bool use_adr(const ApplyStep *step)
{
    RelocSite site = step->site;
    const ElfReloc *add = site.reloc, *page = add - 1;
    uint64_t distance = step->referent.address + (uint64_t)add->addend - (site.run->address + site.offset);
    if (!fits_signed(distance, 21) || add == site.run->relocs || site.offset < 4 ||
        page->type != R_AARCH64_ADR_PREL_PG_HI21 || page->offset + 4 != add->offset ||
        page->symbol != add->symbol || page->addend != add->addend || !step->link->options->relax ||
        step->link->options->emit_relocs)
        return false;
    uint8_t *code = site.run->output + site.offset;
    uint32_t first = load_le32(code - 4), reg = bits_of(first, 4, 0);
    if (!is_adrp(first) || load_le32(code) != (A64_ADD | reg << 5 | reg))
        return false;
    store_le32(code - 4, A64_NOP);
    store_le32(code, field_insert(&fields[FIELD_ADR], A64_ADR | reg, distance, 0));
    return true;
}

// In a distance, the ABI has an undefined weak symbol stand for the place itself.
static bool apply_distance_to_nothing(const ApplyStep *step, const RelocSpec *spec)
{
    RelocSite site = step->site;
    if (site.reloc->symbol < site.run->file->first_global ||
        (step->referent.flags & (IS_IMPORTED | IS_DISCARDED)))
        return false;
    store_term(&reloc_model, step, spec, spec->base, site.run->address + site.offset);
    return true;
}

static inline bool apply_special(const ApplyStep *step, const RelocSpec *spec)
{
    if (spec->special == SPECIAL_DISTANCE)
        return UNLIKELY(!(step->referent.flags & IS_DEFINED)) && apply_distance_to_nothing(step, spec);
    if (spec->special == SPECIAL_ADD)
        return (step->referent.flags & (IS_DEFINED | IS_IMPORTED)) && use_adr(step);
    if (spec->field == FIELD_OFFSET_26)
        apply_branch(step,
                     spec == &specs[R_AARCH64_CALL26] ? &specs[R_AARCH64_CALL26] : &specs[R_AARCH64_JUMP26]);
    else
        apply_branch(step, spec);
    return true;
}

// ---- Thread-local storage ----

#define HIGH_OFFSET {A64_MOVZ_HIGH, R_AARCH64_TLSLE_MOVW_TPREL_G1}
#define LOW_OFFSET {A64_MOVK, R_AARCH64_TLSLE_MOVW_TPREL_G0_NC}
#define NOTHING {A64_NOP}
#define SAME_BUT_FOR(type) {0, type, UINT32_MAX}

// A descriptor's sequence, in the small, tiny or large code model, leaves the thread offset in x0.
const TlsRewrite aarch64_tls_rewrites[] = {
    {R_AARCH64_TLSDESC_ADR_PAGE21, HIGH_OFFSET, {A64_ADRP, R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21}},
    {R_AARCH64_TLSDESC_LD64_LO12, LOW_OFFSET, {A64_LDR, R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC}},
    {R_AARCH64_TLSDESC_ADD_LO12, NOTHING, NOTHING},
    {R_AARCH64_TLSDESC_CALL, NOTHING, NOTHING},
    {R_AARCH64_TLSDESC_LD_PREL19, HIGH_OFFSET, {A64_LDR_LITERAL, R_AARCH64_TLSIE_LD_GOTTPREL_PREL19}},
    {R_AARCH64_TLSDESC_ADR_PREL21, LOW_OFFSET, NOTHING},
    {R_AARCH64_TLSDESC_OFF_G1, HIGH_OFFSET, SAME_BUT_FOR(R_AARCH64_TLSIE_MOVW_GOTTPREL_G1)},
    {R_AARCH64_TLSDESC_OFF_G0_NC, LOW_OFFSET, SAME_BUT_FOR(R_AARCH64_TLSIE_MOVW_GOTTPREL_G0_NC)},
    {R_AARCH64_TLSDESC_LDR, NOTHING, {.kept = ~0x1fU}},
    {R_AARCH64_TLSDESC_ADD, NOTHING, NOTHING},
    {0},
};

static uint32_t tls_sequence_length(RelocSite site)
{
    return specs[site.reloc->type].term >= TERM_DESCRIPTOR_ENTRY;
}

static const RelocModel reloc_model = {
    .specs = specs,
    .spec_count = COUNT_OF(specs),
    .common_types = {R_AARCH64_CALL26, R_AARCH64_ADR_PREL_PG_HI21, R_AARCH64_ABS64, R_AARCH64_ABS32},
    .can_bypass_got = can_bypass_got,
    .tls_sequence_length = tls_sequence_length,
    .bypass_got = bypass_got,
    .rewrite_tls = rewrite_by_table,
    .fields = fields,
    .apply_special = apply_special,
    .refuses_entry_addends = true,
};

DEFINE_RELOC_HOOKS(aarch64_relocs, reloc_model, .specs = specs, .spec_count = COUNT_OF(specs),
                   .fields = fields);
