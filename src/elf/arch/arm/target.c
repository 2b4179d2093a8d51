// 32-bit Arm's PLT, and the target. It is little-endian only.
#include "elf/arch/arm/arm.h"

#include "elf/arch/targets.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/plt.h"
#include "elf/synthetic/symbol_table.h"

enum { IP = 12, LR = 14, PC = 15 };

// Three additions and a load reach any slot, and leave its address in the register.
static void jump_through(const Link *link, uint8_t *code, uint64_t address, uint32_t reg, uint64_t slot)
{
    uint64_t distance = slot - (address + 8);
    uint32_t add = 0xe2800000 | reg << 12;
    EMIT(link, code, add | PC << 16 | 0x200 | bits_of(distance, 31, 28),
         add | reg << 16 | 0x600 | bits_of(distance, 27, 20),
         add | reg << 16 | 0xa00 | bits_of(distance, 19, 12),
         0xe5b0f000 | reg << 16 | bits_of(distance, 11, 0));
}

static bool write_plt_header(const Link *link, const PltStub *stub)
{
    EMIT(link, stub->code, 0xe52de004); // push {lr}
    jump_through(link, stub->code + 4, stub->address + 4, LR, link->slots->got_base + 8);
    return true;
}

static bool write_plt_entry(const Link *link, const PltStub *stub)
{
    jump_through(link, stub->code, stub->address, IP, stub->slot);
    return true;
}

static const PltHooks plt_hooks = {
    .header_size = 20,
    .entry_size = 16,
    .jump_size = 16,
    .lazy_slots_lead_to_header = true,
    .write_header = write_plt_header,
    .write_lazy_entry = write_plt_entry,
    .write_jump = write_plt_entry,
};

static bool adjust_layout(Link *link)
{
    // The index goes first, since a pool of thunks needs no entry.
    bool index_changed = link->machine->round == 0 && arm_plan_unwind_index(link);
    return plan_thunks(link, link->options->fix_cortex_a8) || index_changed;
}

static void finish(Link *link)
{
    static const SyntheticKind tables[] = {SYNTHETIC_PLT, SYNTHETIC_PLT_GOT};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (synthetic_is_live(link, tables[i]))
            add_made_symbol(link, "$a", STT_NOTYPE, synthetic_output_index(link, tables[i]),
                            synthetic_address(link, tables[i]), 0);
    if (arm_state(link)->is_thumb_only && link->slots->lazy_count + link->slots->jump_count)
        diag_error(link->worker, 0, "a PLT is not supported for a processor that has only Thumb");
    arm_write_unwind_stops(link);
    write_thunks(link);
    arm_write_gateways(link);
}

static const FlagRules flag_rules = {0, {{EF_ARM_EABIMASK, true, "the version of the EABI"}}};

const Target target_arm = {
    .emulation = "armelf_linux_eabi",
    .format_name = "elf32-littlearm",
    .architecture = "arm",
    .machine = EM_ARM,
    .image_base = 0x10000,
    .max_page_size = 4 * KIB,
    .common_page_size = 4 * KIB,
    .dynamic_linker = "/lib/ld-linux-armhf.so.3",
    .dynamic = {.absolute = R_ARM_ABS32,
                .relative = R_ARM_RELATIVE,
                .irelative = R_ARM_IRELATIVE,
                .copy = R_ARM_COPY,
                .got_entry = R_ARM_GLOB_DAT,
                .plt_entry = R_ARM_JUMP_SLOT,
                .tls_module = R_ARM_TLS_DTPMOD32,
                .tls_module_offset = R_ARM_TLS_DTPOFF32,
                .tls_thread_offset = R_ARM_TLS_TPOFF32,
                .tls_descriptor = R_ARM_TLS_DESC},
    .thread_pointer = thread_pointer_before_header,
    .implicit_addend = arm_implicit_addend,
    .relocs = &arm_relocs,
    .plt = &plt_hooks,
    .got = {.header_words = 1, .plt_header_words = 3, .counts_from_got = true, .ifuncs_are_eager = true},
    .keeps_module_offsets = true,
    .tls_rewrites = arm_tls_rewrites,
    .store_addend = arm_store_addend,
    .meaning_of = arm_meaning_of,
    .indexed_section_type = SHT_ARM_EXIDX,
    .index_segment_type = PT_ARM_EXIDX,
    .flags = &flag_rules,
    .attributes = &arm_attributes,
    .thunks = &arm_thunks,
    .script = {.after_constants = "  .ARM.extab : { *(.ARM.extab* .gnu.linkonce.armextab.*) }\n"
                                  "  .ARM.exidx : {\n"
                                  "    PROVIDE_HIDDEN(__exidx_start = .);\n"
                                  "    *(.ARM.exidx* .gnu.linkonce.armexidx.*)\n"
                                  "    PROVIDE_HIDDEN(__exidx_end = .);\n"
                                  "  }\n",
               .before_data = ARM_DATA_START,
               .before_bss = ARM_BSS_START,
               .after_bss = ARM_BSS_END},
    .define_symbols = arm_define_gateways,
    .place_symbols = arm_place_gateways,
    .prepare = arm_prepare,
    .adjust_layout = adjust_layout,
    .finish = finish,
};
