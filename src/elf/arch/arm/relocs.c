// 32-bit Arm's relocations, after "ELF for the Arm Architecture". A 32-bit Thumb instruction is read as one
// little-endian word, so its first halfword is the low half.
#include "elf/arch/arm/arm.h"

#include "elf/reloc/apply_loop.h"
#include "elf/reloc/scan_loop.h"

enum {
    FIELD_31 = 1,
    FIELD_BRANCH,
    FIELD_MOVE,
    FIELD_OFFSET_12,
    FIELD_OFFSET_8,
    FIELD_OFFSET_WORDS,
    FIELD_THUMB_MOVE,
    FIELD_THUMB_JUMP_19,
    FIELD_THUMB_JUMP_11,
    FIELD_THUMB_JUMP_8,
    FIELD_THUMB_JUMP_6,
    FIELD_THUMB_OFFSET_12,
    FIELD_THUMB_WORDS_8,
    FIELD_THUMB_WORDS_5,
    FIELD_THUMB_BYTE,
    FIELD_THUMB_OPERAND_12,
    // These have no runs. For a group, RelocSpec.shift says how many ALU instructions come before it.
    FIELD_THUMB_BRANCH,
    FIELD_THUMB_ADR,
    FIELD_ALU_GROUP,
    FIELD_LDR_GROUP,
    FIELD_LDRS_GROUP,
    FIELD_LDC_GROUP,
    FIELD_KINDS,
};

#define UP_BIT(bit) .negative = NEGATIVE_MAGNITUDE, .positive_bit = (bit)

static const InstructionField fields[FIELD_KINDS] = {
    [FIELD_31] = {{{0, 31, 0}}},
    [FIELD_BRANCH] = {{{2, 24, 0}}},
    [FIELD_MOVE] = {{{0, 12, 0}, {12, 4, 16}}},
    [FIELD_OFFSET_12] = {{{0, 12, 0}}, UP_BIT(23)},
    [FIELD_OFFSET_8] = {{{0, 4, 0}, {4, 4, 8}}, UP_BIT(23)},
    [FIELD_OFFSET_WORDS] = {{{2, 8, 0}}, .alignment = 4, UP_BIT(23)},
    [FIELD_THUMB_MOVE] = {{{0, 8, 16}, {8, 3, 28}, {11, 1, 10}, {12, 4, 0}}},
    [FIELD_THUMB_JUMP_19] = {{{1, 11, 16}, {12, 6, 0}, {18, 1, 29}, {19, 1, 27}, {20, 1, 10}}},
    [FIELD_THUMB_JUMP_11] = {{{1, 11, 0}}},
    [FIELD_THUMB_JUMP_8] = {{{1, 8, 0}}},
    [FIELD_THUMB_JUMP_6] = {{{1, 5, 3}, {6, 1, 9}}},
    [FIELD_THUMB_OFFSET_12] = {{{0, 12, 16}}, UP_BIT(7)},
    [FIELD_THUMB_WORDS_8] = {{{2, 8, 0}}, .alignment = 4},
    [FIELD_THUMB_WORDS_5] = {{{2, 5, 6}}, .alignment = 4},
    [FIELD_THUMB_BYTE] = {{{0, 8, 0}}},
    [FIELD_THUMB_OPERAND_12] = {{{0, 8, 16}, {8, 3, 28}, {11, 1, 10}}},
};

enum {
    SPECIAL_BRANCH = 1,
    SPECIAL_SHORT_BRANCH,
    SPECIAL_THUMB_BIT,
    SPECIAL_NO_THUMB_BIT,
    SPECIAL_BX,
    SPECIAL_DESCRIPTOR
};

#define ALU_ADD 0x00800000U
#define ALU_SUB 0x00400000U
#define THUMB_ADR_SUBTRACTS 0xa0U

#define ROW(number, name, term, base, size, check, ...)                                                      \
    [number] = {"R_ARM_" #name, TERM_##term, BASE_##base, size, CHECK_##check, __VA_ARGS__}
#define WORD(number, name, term, base) ROW(number, name, term, base, 4, NONE, 0)
#define ADDRESS(number, name, base) ROW(number, name, SYMBOL, base, 4, NONE, .special = SPECIAL_THUMB_BIT)
#define BRANCH(number, name, field, bits)                                                                    \
    ROW(number, name, CALL, PLACE, 4, SIGNED, FIELD_##field, bits, 0, SPECIAL_BRANCH)
#define SHORT_BRANCH(number, name, check, field, bits)                                                       \
    ROW(number, name, CALL, PLACE, 2, check, FIELD_##field, bits, 0, SPECIAL_SHORT_BRANCH)
#define MOVE(number, name, base, field, shift)                                                               \
    ROW(number, name, SYMBOL, base, 4, NONE, FIELD_##field, 0, shift, SPECIAL_THUMB_BIT)
#define ALU(number, name, check, group)                                                                      \
    ROW(number, name, SYMBOL, PLACE, 4, check, FIELD_ALU_GROUP, 9, group, SPECIAL_THUMB_BIT)
#define LOAD(number, name, field, bits, group)                                                               \
    ROW(number, name, SYMBOL, PLACE, 4, SIGNED, FIELD_##field, bits, group, SPECIAL_NO_THUMB_BIT)
#define BYTE(number, name, shift)                                                                            \
    ROW(number, name, SYMBOL, NONE, 2, NONE, FIELD_THUMB_BYTE, 0, shift, SPECIAL_THUMB_BIT)

static const RelocSpec specs[] = {
    ROW(0, NONE, NONE, NONE, 0, NONE, 0),
    BRANCH(1, PC24, BRANCH, 26),
    ADDRESS(2, ABS32, NONE),
    ADDRESS(3, REL32, PLACE),
    LOAD(4, LDR_PC_G0, LDR_GROUP, 13, 0),
    ROW(5, ABS16, SYMBOL, NONE, 2, EITHER, 0),
    ROW(6, ABS12, SYMBOL, NONE, 4, SIGNED, FIELD_OFFSET_12, 13),
    ROW(7, THM_ABS5, SYMBOL, NONE, 2, UNSIGNED, FIELD_THUMB_WORDS_5, 7),
    ROW(8, ABS8, SYMBOL, NONE, 1, EITHER, 0),
    BRANCH(10, THM_CALL, THUMB_BRANCH, 25),
    ROW(11, THM_PC8, SYMBOL, WORD, 2, UNSIGNED, FIELD_THUMB_WORDS_8, 10, 0, SPECIAL_NO_THUMB_BIT),
    ADDRESS(24, GOTOFF32, GOT),
    WORD(25, BASE_PREL, GOT, PLACE),
    WORD(26, GOT_BREL, GOT_ENTRY, GOT),
    BRANCH(27, PLT32, BRANCH, 26),
    BRANCH(28, CALL, BRANCH, 26),
    BRANCH(29, JUMP24, BRANCH, 26),
    BRANCH(30, THM_JUMP24, THUMB_BRANCH, 25),
    WORD(38, TARGET1, SYMBOL, NONE), // only -r sees these two: see arm_meaning_of()
    WORD(41, TARGET2, SYMBOL, PLACE),
    ROW(40, V4BX, NONE, NONE, 4, NONE, .special = SPECIAL_BX),
    // Exception tables name their personality routine with it, and that may be in a library.
    ROW(42, PREL31, CALL, PLACE, 4, SIGNED, FIELD_31, 31),
    MOVE(43, MOVW_ABS_NC, NONE, MOVE, 0),
    MOVE(44, MOVT_ABS, NONE, MOVE, 16),
    MOVE(45, MOVW_PREL_NC, PLACE, MOVE, 0),
    MOVE(46, MOVT_PREL, PLACE, MOVE, 16),
    MOVE(47, THM_MOVW_ABS_NC, NONE, THUMB_MOVE, 0),
    MOVE(48, THM_MOVT_ABS, NONE, THUMB_MOVE, 16),
    MOVE(49, THM_MOVW_PREL_NC, PLACE, THUMB_MOVE, 0),
    MOVE(50, THM_MOVT_PREL, PLACE, THUMB_MOVE, 16),
    BRANCH(51, THM_JUMP19, THUMB_JUMP_19, 21),
    SHORT_BRANCH(52, THM_JUMP6, UNSIGNED, THUMB_JUMP_6, 7),
    ROW(53, THM_ALU_PREL_11_0, SYMBOL, WORD, 4, SIGNED, FIELD_THUMB_ADR, 13, 0, SPECIAL_THUMB_BIT),
    ROW(54, THM_PC12, SYMBOL, WORD, 4, SIGNED, FIELD_THUMB_OFFSET_12, 13, 0, SPECIAL_NO_THUMB_BIT),
    ROW(56, REL32_NOI, SYMBOL, PLACE, 4, NONE, .special = SPECIAL_NO_THUMB_BIT),
    ALU(57, ALU_PC_G0_NC, NONE, 0),
    ALU(58, ALU_PC_G0, SIGNED, 0),
    ALU(59, ALU_PC_G1_NC, NONE, 1),
    ALU(60, ALU_PC_G1, SIGNED, 1),
    ALU(61, ALU_PC_G2, SIGNED, 2),
    LOAD(62, LDR_PC_G1, LDR_GROUP, 13, 1),
    LOAD(63, LDR_PC_G2, LDR_GROUP, 13, 2),
    LOAD(64, LDRS_PC_G0, LDRS_GROUP, 9, 0),
    LOAD(65, LDRS_PC_G1, LDRS_GROUP, 9, 1),
    LOAD(66, LDRS_PC_G2, LDRS_GROUP, 9, 2),
    LOAD(67, LDC_PC_G0, LDC_GROUP, 11, 0),
    LOAD(68, LDC_PC_G1, LDC_GROUP, 11, 1),
    LOAD(69, LDC_PC_G2, LDC_GROUP, 11, 2),
    ROW(90, TLS_GOTDESC, DESCRIPTOR_ENTRY, PLACE, 4, NONE, .special = SPECIAL_DESCRIPTOR),
    ROW(91, TLS_CALL, DESCRIPTOR_CALL, PLACE, 4, SIGNED, FIELD_BRANCH, 26, 0, SPECIAL_DESCRIPTOR),
    ROW(93, THM_TLS_CALL, DESCRIPTOR_CALL, PLACE, 4, SIGNED, FIELD_THUMB_BRANCH, 25, 0, SPECIAL_DESCRIPTOR),
    WORD(95, GOT_ABS, GOT_ENTRY, NONE),
    WORD(96, GOT_PREL, GOT_ENTRY, PLACE),
    ROW(97, GOT_BREL12, GOT_ENTRY, GOT, 4, SIGNED, FIELD_OFFSET_12, 13),
    ROW(98, GOTOFF12, SYMBOL, GOT, 4, SIGNED, FIELD_OFFSET_12, 13),
    ROW(100, GNU_VTENTRY, NONE, NONE, 0, NONE, 0),
    ROW(101, GNU_VTINHERIT, NONE, NONE, 0, NONE, 0),
    SHORT_BRANCH(102, THM_JUMP11, SIGNED, THUMB_JUMP_11, 12),
    SHORT_BRANCH(103, THM_JUMP8, SIGNED, THUMB_JUMP_8, 9),
    WORD(104, TLS_GD32, PAIR_ENTRY, PLACE),
    WORD(105, TLS_LDM32, MODULE_ENTRY, PLACE),
    WORD(106, TLS_LDO32, MODULE_OFFSET, NONE),
    WORD(107, TLS_IE32, OFFSET_ENTRY, PLACE),
    WORD(108, TLS_LE32, THREAD_OFFSET, NONE),
    ROW(109, TLS_LDO12, MODULE_OFFSET, NONE, 4, SIGNED, FIELD_OFFSET_12, 13),
    ROW(110, TLS_LE12, THREAD_OFFSET, NONE, 4, SIGNED, FIELD_OFFSET_12, 13),
    ROW(111, TLS_IE12GP, OFFSET_ENTRY, GOT, 4, SIGNED, FIELD_OFFSET_12, 13),
    BYTE(132, THM_ALU_ABS_G0_NC, 0),
    BYTE(133, THM_ALU_ABS_G1_NC, 8),
    BYTE(134, THM_ALU_ABS_G2_NC, 16),
    BYTE(135, THM_ALU_ABS_G3, 24),
};

static const RelocModel reloc_model;

// The platform says what these two mean. Linux's drivers always name their emulation.
uint32_t arm_meaning_of(const Link *link, uint32_t type)
{
    const Options *options = link->options;
    if (LIKELY(type != R_ARM_TARGET1 && type != R_ARM_TARGET2) || link_is_relocatable(link))
        return type;
    if (type == R_ARM_TARGET1)
        return options->target1_is_relative ? R_ARM_REL32 : R_ARM_ABS32;
    bool is_linux = link->is_dynamic || (options->emulation && strstr(options->emulation, "linux"));
    Target2 meaning = options->target2 != TARGET2_DEFAULT ? options->target2
                      : is_linux                          ? TARGET2_GOT
                                                          : TARGET2_RELATIVE;
    return meaning == TARGET2_GOT ? R_ARM_GOT_PREL : meaning == TARGET2_ABSOLUTE ? R_ARM_ABS32 : R_ARM_REL32;
}

// ---- Fields that are more than runs of bits ----

static const InstructionField *load_group_field(unsigned group_field)
{
    return &fields[group_field == FIELD_LDR_GROUP    ? FIELD_OFFSET_12
                   : group_field == FIELD_LDRS_GROUP ? FIELD_OFFSET_8
                                                     : FIELD_OFFSET_WORDS];
}

// An ALU operand is 8 bits at an even position. Gives the position that takes the value's top bits.
static unsigned top_group_position(uint32_t value)
{
    return value < 0x100 ? 0 : 24 - ((unsigned)__builtin_clz(value) & ~1U);
}

static bool encode_group(const RelocSpec *spec, unsigned group, uint32_t *instruction, int32_t value)
{
    uint32_t rest = value < 0 ? -(uint32_t)value : (uint32_t)value;
    for (; group; group--)
        rest &= ~(0xffU << top_group_position(rest));
    if (spec->field != FIELD_ALU_GROUP) {
        const InstructionField *field = load_group_field(spec->field);
        *instruction = (uint32_t)field_insert(field, *instruction, rest, 0) &
                       ~((uint32_t)(value < 0) << field->positive_bit);
        return fits_signed(rest, spec->bits) && (!field->alignment || rest % field->alignment == 0);
    }
    unsigned position = top_group_position(rest);
    *instruction = (*instruction & ~(ALU_ADD | ALU_SUB | 0xfff)) | (value < 0 ? ALU_SUB : ALU_ADD) |
                   (32 - position) % 32 / 2 << 8 | rest >> position;
    return spec->check == CHECK_NONE || !(rest & ~(0xffU << position));
}

static bool encode_special(const RelocSpec *spec, unsigned group, uint8_t *code, int32_t value)
{
    uint32_t instruction = load_le32(code);
    bool fits = fits_signed((uint64_t)value, spec->bits);
    if (spec->field == FIELD_THUMB_BRANCH) {
        instruction = thumb_branch_insert(instruction, (uint64_t)value);
    } else if (spec->field == FIELD_THUMB_ADR) {
        uint32_t magnitude = value < 0 ? -(uint32_t)value : (uint32_t)value;
        instruction = (instruction & ~THUMB_ADR_SUBTRACTS) | (value < 0 ? THUMB_ADR_SUBTRACTS : 0);
        instruction = (uint32_t)field_insert(&fields[FIELD_THUMB_OPERAND_12], instruction, magnitude, 0);
        fits = magnitude < 0x1000;
    } else {
        fits = encode_group(spec, group, &instruction, value);
    }
    store_le32(code, instruction);
    return fits;
}

static bool store_special(const ApplyStep *step, const RelocSpec *spec, uint64_t value)
{
    return encode_special(spec, spec->shift, step->site.run->output + step->site.offset, (int32_t)value);
}

// ---- Addends ----

static int64_t alu_operand(uint32_t instruction)
{
    uint64_t twice = bits_of(instruction, 7, 0) * 0x100000001U;
    int64_t magnitude = (uint32_t)(twice >> 2 * bits_of(instruction, 11, 8));
    return instruction & ALU_SUB ? -magnitude : magnitude;
}

int64_t arm_implicit_addend(uint32_t type, const uint8_t *field, uint64_t room)
{
    // Every pass over the relocations comes here, and nearly always for these.
    if (room >= 4 && (type == R_ARM_CALL || type == R_ARM_JUMP24))
        return sign_extend((uint64_t)load_le32(field) << 2, 26);
    if (room >= 4 && (type == R_ARM_ABS32 || type == R_ARM_REL32 || type == R_ARM_GOT_PREL))
        return (int32_t)load_le32(field);
    const RelocSpec *spec = reloc_spec(&arm_relocs, type);
    if (spec->term <= TERM_NONE || spec->size > room)
        return 0;
    uint32_t word = (uint32_t)load_uint(field, spec->size, false);
    int64_t operand =
        spec->field ? field_extract(&fields[spec->field], word) : sign_extend(word, 8U * spec->size);
    switch (spec->field) {
    case FIELD_THUMB_BRANCH:
        return thumb_branch_extract(word);
    case FIELD_THUMB_ADR:
        operand = field_extract(&fields[FIELD_THUMB_OPERAND_12], word) & 0xfff;
        return word & THUMB_ADR_SUBTRACTS ? -operand : operand;
    case FIELD_ALU_GROUP:
        return alu_operand(word);
    case FIELD_LDR_GROUP:
    case FIELD_LDRS_GROUP:
    case FIELD_LDC_GROUP:
        return field_extract(load_group_field(spec->field), word);
    case FIELD_THUMB_JUMP_6:
    case FIELD_THUMB_WORDS_8: // unsigned, but for the usual -4
        return ((operand + 4) & ((1 << spec->bits) - 1)) - 4;
    case FIELD_THUMB_WORDS_5:
        return operand & 0x7f;
    case FIELD_THUMB_BYTE:
        return operand & 0xff;
    default:
        return operand;
    }
}

bool arm_store_addend(uint32_t type, uint8_t *field, int64_t addend)
{
    const RelocSpec *spec = reloc_spec(&arm_relocs, type);
    uint64_t old = load_uint(field, spec->size, false);
    if (fields[spec->field].runs[0].width)
        store_uint(field, field_insert(&fields[spec->field], old, (uint64_t)addend, 0), spec->size, false);
    else
        encode_special(spec, 0, field, (int32_t)addend);
    return arm_implicit_addend(type, field, spec->size) == addend;
}

// ---- TLS descriptors ----

// Code loads a word into r0 and makes a call, which leaves the thread offset there. The word's addend is its
// distance from the call, plus 1 in Thumb code. In an executable the call becomes nothing, or a load.
const TlsRewrite arm_tls_rewrites[] = {
    {R_ARM_TLS_GOTDESC, {0, R_ARM_TLS_LE32}, {0, R_ARM_TLS_IE32}},
    {R_ARM_TLS_CALL, {ARM_NOP}, {0xe79f0000}},                        // ldr r0, [pc, r0]
    {R_ARM_THM_TLS_CALL, {THUMB_NOP_PAIR}, {HALVES(0x4478, 0x6800)}}, // add r0, pc; ldr r0, [r0]
    {0},
};

static uint32_t tls_sequence_length(RelocSite site)
{
    return specs[site.reloc->type].term >= TERM_DESCRIPTOR_ENTRY;
}

static bool rewrite_descriptor(const Link *link, RelocSite site, TlsModel model, uint64_t value)
{
    uint64_t addend = (uint64_t)site.reloc->addend, from_pc = addend - (addend & 1 ? 1 + 4 : 8);
    return rewrite_by_table(link, site, model, value + (model == TLS_INITIAL_EXEC ? from_pc : 0));
}

// In a shared library, the word is the descriptor's distance from the call's return address.
static void apply_descriptor(const ApplyStep *step, const RelocSpec *spec)
{
    const Link *link = step->link;
    RelocSite site = step->site;
    if (spec->term == TERM_DESCRIPTOR_ENTRY) {
        uint64_t descriptor =
            got_entry_address(link, link->slots->symbols.items[step->referent.slots].tls_descriptor);
        store_term(&reloc_model, step, spec, BASE_PLACE, descriptor - (site.reloc->addend & 1 ? 1 + 5 : 4));
    } else if (!arm_call_descriptor(link, site)) {
        report_reloc(link, step->worker, site.run, site.reloc, "has no room for a thunk within its reach");
    }
}

// ---- Applying ----

static void apply_short_branch(const ApplyStep *step, const RelocSpec *spec)
{
    RelocSite site = step->site;
    uint64_t destination;
    if (!call_destination(step->link, step->referent, site.reloc->addend, &destination))
        store_uint(site.run->output + site.offset, 0x46c0, 2, false); // mov r8, r8
    else if ((step->referent.flags & NEEDS_PLT) ||
             (is_typed_function(site.run->file, site.reloc->symbol, step->referent) &&
              !(step->referent.address & 1)))
        report_reloc(step->link, step->worker, site.run, site.reloc,
                     "cannot reach Arm code from a 16-bit Thumb branch");
    else
        store_any_instruction(&reloc_model, step, spec,
                              (destination & ~(uint64_t)1) - (site.run->address + site.offset));
}

// The ABI has (S + A) | T, so a Thumb function plus 1 is still that function.
static bool apply_odd_addend(const ApplyStep *step, const RelocSpec *spec)
{
    RelocSite site = step->site;
    Referent referent = step->referent;
    if (!is_typed_function(site.run->file, site.reloc->symbol, referent) || !(referent.address & 1) ||
        address_action(step->link, spec, referent.flags, site.run->section) == ACTION_SYMBOLIC)
        return false;
    store_term(&reloc_model, step, spec, spec->base, referent.address - 1);
    return true;
}

static inline bool apply_special(const ApplyStep *step, const RelocSpec *spec)
{
    RelocSite site = step->site;
    if (spec->special == SPECIAL_THUMB_BIT)
        return UNLIKELY(site.reloc->addend & 1) && apply_odd_addend(step, spec);
    uint8_t *code = site.run->output + site.offset;
    uint64_t distance;
    if (spec->special == SPECIAL_BRANCH) {
        if (UNLIKELY(!arm_apply_branch(step->link, site, step->referent, &distance)))
            report_overflow(step->link, step->worker, site.run, site.reloc, distance);
    } else if (spec->special == SPECIAL_SHORT_BRANCH) {
        apply_short_branch(step, spec);
    } else if (spec->special == SPECIAL_NO_THUMB_BIT) {
        bool is_function = is_typed_function(site.run->file, site.reloc->symbol, step->referent);
        store_term(&reloc_model, step, spec, spec->base, step->referent.address & ~(uint64_t)is_function);
    } else if (spec->special == SPECIAL_DESCRIPTOR) {
        if (best_tls_model(step->link, step->referent.flags) != TLS_AS_WRITTEN)
            return false;
        apply_descriptor(step, spec);
    } else if (step->link->options->fix_v4bx) {
        store_le32(code, (load_le32(code) & 0xf000000f) | 0x01a0f000); // mov pc, REGISTER
    }
    return true;
}

static const RelocModel reloc_model = {
    .specs = specs,
    .spec_count = COUNT_OF(specs),
    .common_types = {ARM_THM_CALL, R_ARM_REL32, R_ARM_ABS32, R_ARM_ABS32},
    .tls_sequence_length = tls_sequence_length,
    .rewrite_tls = rewrite_descriptor,
    .fields = fields,
    .store_special = store_special,
    .apply_special = apply_special,
};

DEFINE_RELOC_HOOKS(arm_relocs, reloc_model, .specs = specs, .spec_count = COUNT_OF(specs), .fields = fields);
