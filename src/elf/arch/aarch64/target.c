// AArch64's PLT and thunks, after the System V ABI for the Arm 64-bit Architecture.
#include "elf/arch/aarch64/aarch64.h"

#include "elf/arch/targets.h"
#include "elf/synthetic/plt.h"
#include "elf/synthetic/tally.h"

// The ABI leaves x16 and x17 to the linker.
#define ADRP_X16 (A64_ADRP | 16)
#define ADD_X16 (A64_ADD | 16 << 5 | 16)
#define LOAD_X17 (A64_LDR | 16 << 5 | 17)
#define JUMP_X16 0xd61f0200U
#define JUMP_X17 0xd61f0220U
#define PUSH_X16_AND_LINK 0xa9bf7bf0U
#define AUTHENTICATE_X17 0xd503219fU
#define BTI_C 0xd503245fU
#define BTI_J 0xd503249fU
#define BTI_JC 0xd50324dfU
#define PACIASP 0xd503233fU
#define PACIBSP 0xd503237fU

#define BRANCH_REACH (128 * MIB)

static bool has_branch_targets(const Link *link)
{
    return link->tables->aarch64_features & GNU_PROPERTY_AARCH64_FEATURE_1_BTI;
}

// ---- The PLT ----

static bool write_stub(const Link *link, const PltStub *stub, unsigned size, uint32_t before, uint32_t after)
{
    unsigned at = 0;
    for (unsigned i = 0; i < size; i += 4)
        store_le32(stub->code + i, A64_NOP);
    if (has_branch_targets(link))
        store_le32(stub->code + 4 * (size_t)at++, BTI_C);
    if (before)
        store_le32(stub->code + 4 * (size_t)at++, before);
    uint8_t *code = stub->code + 4 * (size_t)at;
    uint64_t address = stub->address + 4 * (uint64_t)at;
    EMIT(link, code, ADRP_X16, LOAD_X17, ADD_X16, after);
    store_le32(code + (after ? 16 : 12), JUMP_X17);
    return aim_instruction(link, R_AARCH64_ADR_PREL_PG_HI21, code, address, stub->slot) &&
           aim_instruction(link, R_AARCH64_LDST64_ABS_LO12_NC, code + 4, address, stub->slot) &&
           aim_instruction(link, R_AARCH64_ADD_ABS_LO12_NC, code + 8, address, stub->slot);
}

static bool write_plt_header(const Link *link, const PltStub *stub)
{
    return write_stub(link, &(PltStub){stub->code, stub->address, link->slots->got_base + 16},
                      link->target->plt->header_size, PUSH_X16_AND_LINK, 0);
}

static bool write_lazy_entry(const Link *link, const PltStub *stub)
{
    return write_stub(link, stub, link->target->plt->entry_size, 0,
                      link->options->pac_plt ? AUTHENTICATE_X17 : 0);
}

// Loaders sign only the slots of lazy entries.
static bool write_jump(const Link *link, const PltStub *stub)
{
    return write_stub(link, stub, link->target->plt->jump_size, 0, 0);
}

#define PLT_HOOKS(size)                                                                                      \
    {.header_size = 32,                                                                                      \
     .entry_size = (size),                                                                                   \
     .jump_size = (size),                                                                                    \
     .lazy_slots_lead_to_header = true,                                                                      \
     .write_header = write_plt_header,                                                                       \
     .write_lazy_entry = write_lazy_entry,                                                                   \
     .write_jump = write_jump}

static const PltHooks plain_plt = PLT_HOOKS(16), guarded_plt = PLT_HOOKS(24);

static void prepare(Link *link)
{
    if (!has_branch_targets(link) && !link->options->pac_plt)
        return;
    Target *target = NEW(link->arena, Target);
    *target = *link->target;
    target->plt = &guarded_plt;
    link->target = target;
}

static void list_dynamic_tags(const Link *link, DynamicTagWriter put, void *context)
{
    // A patch may add the first entry.
    bool has_plt = link->slots->lazy_count || link->preparation;
    if (has_plt && has_branch_targets(link))
        put(context, DT_AARCH64_BTI_PLT, 0);
    if (has_plt && link->options->pac_plt)
        put(context, DT_AARCH64_PAC_PLT, 0);
    if (has_variant_call(link))
        put(context, DT_AARCH64_VARIANT_PCS, 0);
}

// ---- Thunks ----

enum { THUNK_BY_PAGE, THUNK_ABSOLUTE, THUNK_LANDING, THUNK_DETOUR };

static const ThunkKind thunk_kinds[] = {[THUNK_BY_PAGE] = {12, {{"$x"}}},
                                        [THUNK_ABSOLUTE] = {20, {{"$x"}}},
                                        [THUNK_LANDING] = {8, {{"$x"}}},
                                        [THUNK_DETOUR] = {8, {{"$x"}}, .name = "__erratum_veneer"}};

static bool find_need(const Link *link, RelocSite site, Referent referent, ThunkNeed *need)
{
    uint64_t destination, place = site.run->address + site.offset;
    if ((site.reloc->type != R_AARCH64_CALL26 && site.reloc->type != R_AARCH64_JUMP26) ||
        !call_destination(link, referent, site.reloc->addend, &destination) ||
        fits_signed(destination - place, 28))
        return false;
    bool is_near = link->is_pic || fits_signed(destination - place, 32);
    *need = (ThunkNeed){destination, BRANCH_REACH, is_near ? THUNK_BY_PAGE : THUNK_ABSOLUTE};
    return true;
}

static void write_branch(uint8_t *code, uint64_t distance)
{
    store_le32(code, A64_B | bits_of(distance, 27, 2));
}

static bool write_thunk(const Link *link, uint8_t kind, uint8_t *code, uint64_t address, uint64_t destination)
{
    if (kind == THUNK_BY_PAGE) {
        EMIT(link, code, ADRP_X16, ADD_X16, JUMP_X16);
        return aim_instruction(link, R_AARCH64_ADR_PREL_PG_HI21, code, address, destination) &&
               aim_instruction(link, R_AARCH64_ADD_ABS_LO12_NC, code + 4, address, destination);
    }
    if (kind == THUNK_ABSOLUTE) {
        for (unsigned i = 0; i < 4; i++)
            store_le32(code + 4 * (size_t)i, (i ? A64_MOVK : A64_MOVZ) | i << 21 |
                                                 bits_of(destination, 16 * i + 15, 16 * i) << 5 | 16);
        store_le32(code + 16, JUMP_X16);
        return true;
    }
    store_le32(code, kind == THUNK_LANDING ? BTI_C : A64_NOP);
    write_branch(code + 4, destination - (address + 4));
    return fits_signed(destination - (address + 4), 28);
}

// Compilers put no landing pad in a function that is only called directly.
static bool needs_landing(const Link *link, const uint8_t *code)
{
    uint32_t first = load_le32(code);
    return has_branch_targets(link) && first != BTI_C && first != BTI_J && first != BTI_JC &&
           first != PACIASP && first != PACIBSP;
}

const ThunkHooks aarch64_thunks = {
    .kinds = thunk_kinds,
    .safe_span = BRANCH_REACH,
    .find_need = find_need,
    .write = write_thunk,
    .needs_landing = needs_landing,
    .find_detours = find_errata,
    .write_branch = write_branch,
    .landing_kind = THUNK_LANDING,
    .detour_kind = THUNK_DETOUR,
    .branch_reach = BRANCH_REACH,
};

static bool adjust_layout(Link *link)
{
    return plan_thunks(link, link->options->fix_cortex_a53_843419 || link->options->fix_cortex_a53_835769);
}

// These repeat what the property note says, and joined they would be unreadable. So they are dropped.
static const AttributeScheme attributes = {0x70000003, ".ARM.attributes"};

const Target target_aarch64 = {
    .emulation = "aarch64linux",
    .format_name = "elf64-littleaarch64",
    .architecture = "aarch64",
    .machine = EM_AARCH64,
    .form = {.is_64 = true},
    .has_addends = true,
    .image_base = 0x400000,
    .max_page_size = 64 * KIB,
    .common_page_size = 4 * KIB,
    .dynamic_linker = "/lib/ld-linux-aarch64.so.1",
    .code_fill = {(const uint8_t *)"\x1f\x20\x03\xd5", 4},
    .dynamic = {.absolute = R_AARCH64_ABS64,
                .relative = R_AARCH64_RELATIVE,
                .irelative = R_AARCH64_IRELATIVE,
                .copy = R_AARCH64_COPY,
                .got_entry = R_AARCH64_GLOB_DAT,
                .plt_entry = R_AARCH64_JUMP_SLOT,
                .tls_module = R_AARCH64_TLS_DTPMOD,
                .tls_module_offset = R_AARCH64_TLS_DTPREL,
                .tls_thread_offset = R_AARCH64_TLS_TPREL,
                .tls_descriptor = R_AARCH64_TLSDESC},
    .thread_pointer = thread_pointer_before_header,
    .relocs = &aarch64_relocs,
    .plt = &plain_plt,
    .got = {.header_words = 1, .plt_header_words = 3, .counts_from_got = true},
    .keeps_module_offsets = true,
    .tls_rewrites = aarch64_tls_rewrites,
    .variant_call_flag = STO_AARCH64_VARIANT_PCS,
    .attributes = &attributes,
    .thunks = &aarch64_thunks,
    .script = {.before_data = ARM_DATA_START, .before_bss = ARM_BSS_START, .after_bss = ARM_BSS_END},
    .bypasses_got = aarch64_bypasses_got,
    .prepare = prepare,
    .adjust_layout = adjust_layout,
    .finish = write_thunks,
    .list_dynamic_tags = list_dynamic_tags,
};
