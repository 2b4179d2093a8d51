// LoongArch's PLT, and the 64-bit target.
#include "elf/arch/loongarch/loongarch.h"

#include "elf/arch/targets.h"
#include "elf/synthetic/plt.h"

#define PLT_HEADER_SIZE 32

static uint32_t add_upper(uint32_t reg, uint64_t distance)
{
    return LA_PCADDU12I | bits_of(distance + 0x800, 31, 12) << 5 | reg;
}

static bool write_plt_header(const Link *link, const PltStub *stub)
{
    // An entry leaves its own end in t1 and this header's address in t3. The loader wants the offset of
    // the entry's slot in t1, and its handle for the module in t0.
    uint64_t distance = link->slots->got_base - stub->address;
    EMIT(link, stub->code, add_upper(LA_T2, distance), LA(LA_SUB, LA_T1, LA_T1, LA_T3),
         LA(LA_LD, LA_T3, LA_T2, distance), LA(LA_ADDI, LA_T1, LA_T1, -(PLT_HEADER_SIZE + 12)),
         LA(LA_ADDI, LA_T0, LA_T2, distance), LA(LA_SRLI, LA_T1, LA_T1, 1), LA(LA_LD, LA_T0, LA_T0, 8),
         LA(LA_JIRL, LA_ZERO, LA_T3, 0));
    return fits_signed(distance + 0x800, 32);
}

static bool write_plt_entry(const Link *link, const PltStub *stub)
{
    uint64_t distance = stub->slot - stub->address;
    EMIT(link, stub->code, add_upper(LA_T3, distance), LA(LA_LD, LA_T3, LA_T3, distance),
         LA(LA_JIRL, LA_T1, LA_T3, 0), LA_NOP);
    return fits_signed(distance + 0x800, 32);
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

static const FlagRules flag_rules = {EF_LARCH_OBJABI_V1,
                                     {{EF_LARCH_ABI_MODIFIER_MASK, true, "the floating-point ABI"}}};

const Target target_loongarch64 = {
    .emulation = "elf64loongarch",
    .format_name = "elf64-loongarch",
    .architecture = "loongarch",
    .machine = EM_LOONGARCH,
    .form = {.is_64 = true},
    .has_addends = true,
    .image_base = 0x120000000,
    .max_page_size = 64 * KIB,
    .common_page_size = 16 * KIB,
    .dynamic_linker = "/lib64/ld-linux-loongarch-lp64d.so.1",
    .code_fill = {(const uint8_t *)"\0\0\x40\x03", 4},
    .dynamic = {.absolute = R_LARCH_64,
                .relative = R_LARCH_RELATIVE,
                .irelative = R_LARCH_IRELATIVE,
                .copy = R_LARCH_COPY,
                .got_entry = R_LARCH_64,
                .plt_entry = R_LARCH_JUMP_SLOT,
                .tls_module = R_LARCH_TLS_DTPMOD64,
                .tls_module_offset = R_LARCH_TLS_DTPREL64,
                .tls_thread_offset = R_LARCH_TLS_TPREL64,
                .tls_descriptor = LARCH_TLS_DESC64},
    .thread_pointer = thread_pointer_at_block,
    .relocs = &loongarch_relocs,
    .plt = &plt_hooks,
    .got = {.header_words = 1, .plt_header_words = 2, .counts_from_got = true, .ifuncs_are_eager = true},
    .keeps_module_offsets = true,
    .tls_rewrites = loongarch_tls_rewrites,
    .flags = &flag_rules,
    .shrink = &loongarch_shrink,
    .adjust_layout = shrink_code,
};
