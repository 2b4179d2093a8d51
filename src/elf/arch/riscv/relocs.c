// RISC-V's relocations, after the RISC-V ELF psABI.
#include "elf/arch/riscv/riscv.h"

#include "elf/arch/labels.h"

// The high part is nearly always among the last few relocations.
#define NEARBY_RELOCS 8

enum {
    FIELD_LABEL = 1,
    FIELD_BRANCH,
    FIELD_JUMP,
    FIELD_UPPER,
    FIELD_LOAD,
    FIELD_STORE,
    FIELD_CALL,
    FIELD_SHORT_BRANCH,
    FIELD_SHORT_JUMP,
};

static const InstructionField fields[] = {
    [FIELD_BRANCH] = {{{11, 1, 7}, {1, 4, 8}, {5, 6, 25}, {12, 1, 31}}, .alignment = 2},
    [FIELD_JUMP] = {{{12, 8, 12}, {11, 1, 20}, {1, 10, 21}, {20, 1, 31}}, .alignment = 2},
    [FIELD_UPPER] = {{{12, 20, 12, true}}, 0x800},
    [FIELD_LOAD] = {{{0, 12, 20}}},
    [FIELD_STORE] = {{{0, 5, 7}, {5, 7, 25}}},
    [FIELD_CALL] = {{{12, 20, 12, true}, {0, 12, 52}}, 0x800},
    [FIELD_SHORT_BRANCH] = {{{5, 1, 2}, {1, 2, 3}, {6, 2, 5}, {3, 2, 10}, {8, 1, 12}}, .alignment = 2},
    [FIELD_SHORT_JUMP] =
        {{{5, 1, 2}, {1, 3, 3}, {7, 1, 6}, {6, 1, 7}, {10, 1, 8}, {8, 2, 9}, {4, 1, 11}, {11, 1, 12}},
         .alignment = 2},
};

// A low part's symbol is a label on the instruction that has the high part.
enum { SPECIAL_HIGH = LABEL_KINDS, SPECIAL_LOW };

#define ROW(number, name, term, base, size, check, ...)                                                      \
    [number] = {"R_RISCV_" #name, TERM_##term, BASE_##base, size, CHECK_##check, __VA_ARGS__}
#define LABEL(number, name, operation, size, bits)                                                           \
    [number] = LABEL_ROW("R_RISCV_" #name, operation, size, bits)
#define LOW(number, name, field)                                                                             \
    ROW(number, name, SYMBOL, PLACE, 4, NONE, FIELD_##field, .special = SPECIAL_LOW)

static const RelocSpec specs[] = {
    ROW(0, NONE, NONE, NONE, 0, NONE, 0),
    ROW(1, 32, SYMBOL, NONE, 4, EITHER, 0),
    ROW(2, 64, SYMBOL, NONE, 8, NONE, 0),
    ROW(8, TLS_DTPREL32, MODULE_OFFSET, NONE, 4, NONE, 0),
    ROW(9, TLS_DTPREL64, MODULE_OFFSET, NONE, 8, NONE, 0),
    ROW(16, BRANCH, CALL, PLACE, 4, SIGNED, FIELD_BRANCH, 13),
    ROW(17, JAL, CALL, PLACE, 4, SIGNED, FIELD_JUMP, 21),
    ROW(18, CALL, CALL, PLACE, 8, SIGNED, FIELD_CALL, 32),
    ROW(19, CALL_PLT, CALL, PLACE, 8, SIGNED, FIELD_CALL, 32),
    ROW(20, GOT_HI20, GOT_ENTRY, PLACE, 4, SIGNED, FIELD_UPPER, 32),
    ROW(21, TLS_GOT_HI20, OFFSET_ENTRY, PLACE, 4, SIGNED, FIELD_UPPER, 32),
    ROW(22, TLS_GD_HI20, PAIR_ENTRY, PLACE, 4, SIGNED, FIELD_UPPER, 32),
    ROW(23, PCREL_HI20, SYMBOL, PLACE, 4, SIGNED, FIELD_UPPER, 32, .special = SPECIAL_HIGH),
    LOW(24, PCREL_LO12_I, LOAD),
    LOW(25, PCREL_LO12_S, STORE),
    ROW(26, HI20, SYMBOL, NONE, 4, SIGNED, FIELD_UPPER, 32),
    ROW(27, LO12_I, SYMBOL, PAGE, 4, NONE, FIELD_LOAD),
    ROW(28, LO12_S, SYMBOL, PAGE, 4, NONE, FIELD_STORE),
    ROW(29, TPREL_HI20, THREAD_OFFSET, NONE, 4, SIGNED, FIELD_UPPER, 32),
    ROW(30, TPREL_LO12_I, THREAD_OFFSET, NONE, 4, NONE, FIELD_LOAD),
    ROW(31, TPREL_LO12_S, THREAD_OFFSET, NONE, 4, NONE, FIELD_STORE),
    ROW(32, TPREL_ADD, NONE, NONE, 0, NONE, 0),
    LABEL(33, ADD8, ADD, 1, 0),
    LABEL(34, ADD16, ADD, 2, 0),
    LABEL(35, ADD32, ADD, 4, 0),
    LABEL(36, ADD64, ADD, 8, 0),
    LABEL(37, SUB8, SUBTRACT, 1, 0),
    LABEL(38, SUB16, SUBTRACT, 2, 0),
    LABEL(39, SUB32, SUBTRACT, 4, 0),
    LABEL(40, SUB64, SUBTRACT, 8, 0),
    ROW(41, GOT32_PCREL, GOT_ENTRY, PLACE, 4, SIGNED, 0),
    ROW(43, ALIGN, NONE, NONE, 0, NONE, 0),
    ROW(44, RVC_BRANCH, CALL, PLACE, 2, SIGNED, FIELD_SHORT_BRANCH, 9),
    ROW(45, RVC_JUMP, CALL, PLACE, 2, SIGNED, FIELD_SHORT_JUMP, 12),
    ROW(51, RELAX, NONE, NONE, 0, NONE, 0),
    LABEL(52, SUB6, SUBTRACT, 1, 6),
    LABEL(53, SET6, SET, 1, 6),
    LABEL(54, SET8, SET, 1, 0),
    LABEL(55, SET16, SET, 2, 0),
    LABEL(56, SET32, SET, 4, 0),
    ROW(57, 32_PCREL, SYMBOL, PLACE, 4, SIGNED, 0),
    ROW(59, PLT32, CALL, PLACE, 4, SIGNED, 0),
    LABEL(60, SET_ULEB128, SET, 0, 0),
    LABEL(61, SUB_ULEB128, SUBTRACT, 0, 0),
    ROW(62, TLSDESC_HI20, DESCRIPTOR_ENTRY, PLACE, 4, SIGNED, FIELD_UPPER, 32),
    LOW(63, TLSDESC_LOAD_LO12, LOAD),
    LOW(64, TLSDESC_ADD_LO12, LOAD),
    LOW(65, TLSDESC_CALL, LOAD),
};

static const RelocModel reloc_model;

// ---- Pairs of a high and a low part ----

static bool is_high_part(uint32_t type)
{
    return (type >= R_RISCV_GOT_HI20 && type <= R_RISCV_PCREL_HI20) || type == RISCV_TLSDESC_HI20;
}

static const ElfReloc *find_high_part(RelocSite site, uint64_t offset)
{
    const ElfReloc *first = site.run->relocs, *end = first + site.run->count, *low = first;
    for (const ElfReloc *reloc = site.reloc; reloc > first && site.reloc - reloc < NEARBY_RELOCS; reloc--)
        if (reloc[-1].offset == offset && is_high_part(reloc[-1].type))
            return reloc - 1;
    for (size_t count = site.run->count; count > 1; count -= count / 2)
        if (low[count / 2].offset < offset)
            low += count / 2;
    // Going round covers relocations that are not in order.
    for (uint32_t i = 0; i < site.run->count; i++, low = low + 1 == end ? first : low + 1)
        if (low->offset == offset && is_high_part(low->type))
            return low;
    return NULL;
}

// An address that does not move with the code may be far from it. Then AUIPC becomes LUI.
static bool takes_absolute_form(const Link *link, Referent referent, uint64_t address, uint64_t place)
{
    return (referent.flags & IS_ABSOLUTE) && fits_signed(riscv_wrap(link, address + 0x800), 32) &&
           (!(referent.flags & IS_DEFINED) || !fits_signed(riscv_wrap(link, address - place + 0x800), 32));
}

// The value that a high part stands for.
static uint64_t paired_value(const Link *link, const ElfReloc *high, Referent referent, uint64_t place)
{
    uint64_t address = referent.address + (uint64_t)high->addend;
    if (high->type == R_RISCV_PCREL_HI20)
        return takes_absolute_form(link, referent, address, place) ? address : address - place;
    TlsModel model = high->type == RISCV_TLSDESC_HI20 ? best_tls_model(link, referent.flags) : TLS_AS_WRITTEN;
    if (model == TLS_LOCAL_EXEC)
        return tls_offset_from(referent, link->slots->thread_pointer);
    const Slots *slots = &link->slots->symbols.items[referent.slots];
    uint32_t entry = high->type == R_RISCV_GOT_HI20      ? slots->got
                     : high->type == R_RISCV_TLS_GD_HI20 ? slots->tls_pair
                     : high->type == R_RISCV_TLS_GOT_HI20 || model == TLS_INITIAL_EXEC
                         ? slots->tls_offset
                         : slots->tls_descriptor;
    return got_entry_address(link, entry) - place;
}

static void apply_low_part(const ApplyStep *step, const RelocSpec *spec)
{
    const Link *link = step->link;
    const RelocRun *run = step->site.run;
    uint32_t type = step->site.reloc->type;
    // With a section's symbol the addend finds the label. With a label it adds to the address, as GCC does
    // for the second half of an object.
    bool names_section = elf_symbol_type(&run->file->symbols[step->site.reloc->symbol]) == STT_SECTION;
    uint64_t addend = (uint64_t)step->site.reloc->addend, extra = names_section ? 0 : addend;
    uint64_t place = step->referent.address + addend - extra;
    const ElfReloc *high = find_high_part(step->site, place - run->address + run->start);
    if (!high || high->symbol >= run->file->symbol_count ||
        (high->type == RISCV_TLSDESC_HI20) != (type > RISCV_TLSDESC_HI20)) {
        report_reloc(link, step->worker, run, step->site.reloc, "has no matching high part at that label");
        return;
    }
    Referent referent = find_referent(link, run->file, high->symbol, high->addend);
    TlsModel model = high->type == RISCV_TLSDESC_HI20 ? best_tls_model(link, referent.flags) : TLS_AS_WRITTEN;
    uint8_t *code = run->output + step->site.offset;
    // Of a descriptor's four instructions, the first and third go on to give the thread offset.
    if (model != TLS_AS_WRITTEN && type != RISCV_TLSDESC_ADD_LO12) {
        store_le32(code, RV_NOP);
        return;
    }
    if (model == TLS_INITIAL_EXEC)
        store_le32(code, riscv_load_word(link) | (load_le32(code) & (RV_RD(31) | RV_RS1(31))));
    uint64_t value = paired_value(link, high, referent, place);
    if (extra && high->type != R_RISCV_PCREL_HI20)
        report_reloc(link, step->worker, run, step->site.reloc, "cannot have an addend");
    else if (!fits_signed((uint64_t)sign_extend(value, 12) + extra, 12))
        report_reloc(
            link, step->worker, run, step->site.reloc,
            "is out of range: its addend needs another high part; compile with -mno-explicit-relocs");
    else if (type != RISCV_TLSDESC_CALL)
        store_any_instruction(&reloc_model, step, spec, value + extra);
}

static inline bool apply_special(const ApplyStep *step, const RelocSpec *spec)
{
    RelocSite site = step->site;
    uint64_t address = step->referent.address + (uint64_t)site.reloc->addend;
    if (spec->special == SPECIAL_LOW) {
        apply_low_part(step, spec);
        return true;
    }
    if (spec->special != SPECIAL_HIGH ||
        !takes_absolute_form(step->link, step->referent, address, site.run->address + site.offset))
        return false;
    uint8_t *code = site.run->output + site.offset;
    store_le32(code, RV_LUI | (load_le32(code) & RV_RD(31)));
    store_any_instruction(&reloc_model, step, spec, address);
    return true;
}

static inline bool scan_special(const ScanStep *step, const RelocSpec *spec)
{
    return spec->special == SPECIAL_LOW || (spec->special < LABEL_KINDS && scan_label(step));
}

const TlsRewrite riscv_tls_rewrites[] = {
    {RISCV_TLSDESC_HI20,
     {RV_LUI, R_RISCV_TPREL_HI20, RV_RD(31)},
     {RV_AUIPC, R_RISCV_TLS_GOT_HI20, RV_RD(31)}},
    {0},
};

static uint32_t tls_sequence_length(RelocSite site)
{
    return site.reloc->type == RISCV_TLSDESC_HI20;
}

static const RelocModel reloc_model = {
    .specs = specs,
    .spec_count = COUNT_OF(specs),
    .common_types = {R_RISCV_CALL_PLT, R_RISCV_RELAX, R_RISCV_64, R_RISCV_32},
    .tls_sequence_length = tls_sequence_length,
    .rewrite_tls = rewrite_by_table,
    .fields = fields,
    .store_special = store_label,
    .scan_special = scan_special,
    .apply_special = apply_special,
    .refuses_entry_addends = true,
};

DEFINE_RELOC_HOOKS(riscv_relocs, reloc_model, .specs = specs, .spec_count = COUNT_OF(specs),
                   .fields = fields);
