// RISC-V's PLT, and its two targets.
#include "elf/arch/riscv/riscv.h"

#include "elf/arch/targets.h"
#include "elf/resolve/symbols.h"
#include "elf/synthetic/plt.h"

#define PLT_HEADER_SIZE 32

static bool write_plt_header(const Link *link, const PltStub *stub)
{
    uint32_t load = riscv_load_word(link), word = elf_word_size(link->form);
    uint64_t table = link->slots->got_base;
    // An entry leaves its own end in t1 and this header's address in t3. The loader wants the offset of
    // the entry's slot in t1, and its handle for the module in t0.
    EMIT(link, stub->code, RV_AUIPC | RV_RD(RV_T2), RV_SUB | RV_RD(RV_T1) | RV_RS1(RV_T1) | RV_RS2(RV_T3),
         load | RV_RD(RV_T3) | RV_RS1(RV_T2) | RV_IMMEDIATE(table - stub->address),
         RV_ADDI | RV_RD(RV_T1) | RV_RS1(RV_T1) | RV_IMMEDIATE(-(PLT_HEADER_SIZE + 12)),
         RV_ADDI | RV_RD(RV_T0) | RV_RS1(RV_T2) | RV_IMMEDIATE(table - stub->address),
         RV_SRLI | RV_RD(RV_T1) | RV_RS1(RV_T1) | RV_IMMEDIATE(word == 8 ? 1 : 2),
         load | RV_RD(RV_T0) | RV_RS1(RV_T0) | RV_IMMEDIATE(word), RV_JALR | RV_RS1(RV_T3));
    return aim_instruction(link, R_RISCV_PCREL_HI20, stub->code, stub->address, table);
}

static bool write_plt_entry(const Link *link, const PltStub *stub)
{
    EMIT(link, stub->code, RV_AUIPC | RV_RD(RV_T3),
         riscv_load_word(link) | RV_RD(RV_T3) | RV_RS1(RV_T3) | RV_IMMEDIATE(stub->slot - stub->address),
         RV_JALR | RV_RD(RV_T1) | RV_RS1(RV_T3), RV_NOP);
    return aim_instruction(link, R_RISCV_PCREL_HI20, stub->code, stub->address, stub->slot);
}

static const PltHooks plt_hooks = {
    .header_size = PLT_HEADER_SIZE,
    .entry_size = 16,
    .jump_size = 16,
    .lazy_slots_lead_to_header = true,
    .write_header = write_plt_header,
    .write_lazy_entry = write_plt_entry,
    .write_jump = write_plt_entry,
};

// Machine.own is the global pointer's Binding, if code may be relaxed to use it.
static void prepare(Link *link)
{
    Binding *pointer = &link->bindings[symbol_find(link, "__global_pointer$")];
    bool is_global_pointer = link->machine->attributes.numbers[TAG_RISCV_X3_USAGE] <= 1;
    if (link->options->relax_gp && !link->options->emit_relocs && is_global_pointer &&
        (pointer->flags & IS_DEFINED))
        link->machine->own = pointer;
}

static void finish(Link *link)
{
    if ((link->machine->elf_flags & EF_RISCV_RVE) && link->slots->lazy_count + link->slots->jump_count)
        diag_error(link->worker, 0, "code for RVE cannot have a PLT, which needs register t3");
}

static void list_dynamic_tags(const Link *link, DynamicTagWriter put, void *context)
{
    if (has_variant_call(link))
        put(context, DT_RISCV_VARIANT_CC, 0);
}

static const FlagRules flag_rules = {
    EF_RISCV_RVC | EF_RISCV_TSO,
    {{EF_RISCV_FLOAT_ABI, false, "the floating-point ABI"},
     {EF_RISCV_RVE, false, "the number of registers (RVE)"}},
};

#define SMALL_DATA                                                                                           \
    "  .sdata : {\n"                                                                                         \
    "    PROVIDE(__SDATA_BEGIN__ = .); PROVIDE(__global_pointer$ = . + 0x800);\n"                            \
    "    *(.srodata .srodata.*) *(.sdata .sdata.* .gnu.linkonce.s.*)\n"                                      \
    "  }\n"

#define RISCV_TARGET(bits, loader)                                                                           \
    {.emulation = "elf" #bits "lriscv",                                                                      \
     .format_name = "elf" #bits "-littleriscv",                                                              \
     .architecture = "riscv",                                                                                \
     .machine = EM_RISCV,                                                                                    \
     .form = {.is_64 = (bits) == 64},                                                                        \
     .has_addends = true,                                                                                    \
     .image_base = 0x10000,                                                                                  \
     .max_page_size = 4 * KIB,                                                                               \
     .common_page_size = 4 * KIB,                                                                            \
     .dynamic_linker = (loader),                                                                             \
     .dynamic = {.absolute = R_RISCV_##bits,                                                                 \
                 .relative = R_RISCV_RELATIVE,                                                               \
                 .irelative = R_RISCV_IRELATIVE,                                                             \
                 .copy = R_RISCV_COPY,                                                                       \
                 .got_entry = R_RISCV_##bits,                                                                \
                 .plt_entry = R_RISCV_JUMP_SLOT,                                                             \
                 .tls_module = R_RISCV_TLS_DTPMOD##bits,                                                     \
                 .tls_module_offset = R_RISCV_TLS_DTPREL##bits,                                              \
                 .tls_thread_offset = R_RISCV_TLS_TPREL##bits,                                               \
                 .tls_descriptor = RISCV_TLSDESC},                                                           \
     .thread_pointer = thread_pointer_at_block,                                                              \
     .relocs = &riscv_relocs,                                                                                \
     .plt = &plt_hooks,                                                                                      \
     .got = {.header_words = 1, .plt_header_words = 2, .counts_from_got = true},                             \
     .keeps_module_offsets = true,                                                                           \
     .module_offset_bias = 0x800,                                                                            \
     .tls_rewrites = riscv_tls_rewrites,                                                                     \
     .variant_call_flag = STO_RISCV_VARIANT_CC,                                                              \
     .indexed_section_type = SHT_RISCV_ATTRIBUTES,                                                           \
     .index_segment_type = PT_RISCV_ATTRIBUTES,                                                              \
     .flags = &flag_rules,                                                                                   \
     .attributes = &riscv_attributes,                                                                        \
     .shrink = &riscv_shrink,                                                                                \
     .script = {.before_data = "  PROVIDE(__DATA_BEGIN__ = .);\n",                                           \
                .after_data = SMALL_DATA,                                                                    \
                .before_bss = "  .sbss : { *(.sbss .sbss.* .gnu.linkonce.sb.*) }\n",                         \
                .after_bss = "  PROVIDE(__BSS_END__ = .);\n"},                                               \
     .prepare = prepare,                                                                                     \
     .adjust_layout = shrink_code,                                                                           \
     .finish = finish,                                                                                       \
     .list_dynamic_tags = list_dynamic_tags}

const Target target_riscv64 = RISCV_TARGET(64, "/lib/ld-linux-riscv64-lp64d.so.1");
const Target target_riscv32 = RISCV_TARGET(32, "/lib/ld-linux-riscv32-ilp32d.so.1");
