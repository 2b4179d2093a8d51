// The Motorola 68000 family, after its System V ABI supplement and Linux's thread-local extension.
#include "elf/arch/targets.h"

#include "elf/arch/machine.h"
#include "elf/arch/rewrites.h"
#include "elf/reloc/apply_loop.h"
#include "elf/reloc/scan_loop.h"
#include "elf/synthetic/plt.h"

// Every operand is a whole number of bytes.
static const InstructionField fields[1];

enum { SPECIAL_GOT = 1, SPECIAL_ADDRESS };

#define CALL_ABSOLUTE 0x4eb9U
#define JUMP_ABSOLUTE 0x4ef9U

#define ROW(number, name, term, base, size, check, own)                                                      \
    [number] = {"R_68K_" name, TERM_##term, BASE_##base, size, CHECK_##check, .special = (own)}
#define THREE_SIZES(number, before, after, term, base, check, own)                                           \
    ROW(number, before "32" after, term, base, 4, NONE, own),                                                \
        ROW((number) + 1, before "16" after, term, base, 2, check, own),                                     \
        ROW((number) + 2, before "8" after, term, base, 1, check, own)

static const RelocSpec specs[] = {
    ROW(0, "NONE", NONE, NONE, 0, NONE, 0),
    THREE_SIZES(1, "", "", SYMBOL, NONE, WRAPPING, SPECIAL_ADDRESS),
    THREE_SIZES(4, "PC", "", SYMBOL, PLACE, SIGNED, 0),
    THREE_SIZES(7, "GOT", "", GOT_ENTRY, PLACE, SIGNED, SPECIAL_GOT),
    THREE_SIZES(10, "GOT", "O", GOT_ENTRY, GOT, SIGNED, 0),
    THREE_SIZES(13, "PLT", "", CALL, PLACE, SIGNED, 0),
    ROW(23, "GNU_VTINHERIT", NONE, NONE, 0, NONE, 0),
    ROW(24, "GNU_VTENTRY", NONE, NONE, 0, NONE, 0),
    THREE_SIZES(25, "TLS_GD", "", PAIR_ENTRY, GOT, SIGNED, 0),
    THREE_SIZES(28, "TLS_LDM", "", MODULE_ENTRY, GOT, SIGNED, 0),
    THREE_SIZES(31, "TLS_LDO", "", MODULE_OFFSET, NONE, SIGNED, 0),
    THREE_SIZES(34, "TLS_IE", "", OFFSET_ENTRY, GOT, SIGNED, 0),
    THREE_SIZES(37, "TLS_LE", "", THREAD_OFFSET, NONE, SIGNED, 0),
};

static const RelocModel reloc_model;

// Code finds the GOT by asking for the entry of its symbol.
static bool names_got(RelocSite site)
{
    return same_text(file_symbol_name(site.run->file, site.reloc->symbol), "_GLOBAL_OFFSET_TABLE_");
}

// Position-dependent code calls by address. That needs a PLT entry, but not as the function's address.
static bool calls_import(const Link *link, RelocSite site, uint32_t flags)
{
    if ((flags & (IS_IMPORTED | IS_FUNCTION)) != (IS_IMPORTED | IS_FUNCTION) || link->is_pic ||
        !(site.run->section->flags & SHF_EXECINSTR) || !site_has_room(site, 2, 4))
        return false;
    uint64_t opcode = load_uint(site.run->input + site.offset - 2, 2, true);
    return opcode == CALL_ABSOLUTE || opcode == JUMP_ABSOLUTE;
}

static bool scan_special(const ScanStep *step, const RelocSpec *spec)
{
    if (spec->special == SPECIAL_GOT)
        return names_got(step->site);
    if (!calls_import(step->link, step->site, step->flags))
        return false;
    scan_need(step, NEEDS_PLT);
    return true;
}

static bool apply_special(const ApplyStep *step, const RelocSpec *spec)
{
    const Link *link = step->link;
    if (spec->special == SPECIAL_GOT && names_got(step->site))
        store_term(&reloc_model, step, spec, BASE_PLACE, got_origin(link));
    else if (spec->special == SPECIAL_ADDRESS && calls_import(link, step->site, step->referent.flags))
        store_term(&reloc_model, step, spec, BASE_NONE,
                   link->slots->symbols.items[step->referent.slots].plt_address);
    else
        return false;
    return true;
}

static const RelocModel reloc_model = {
    .specs = specs,
    .spec_count = COUNT_OF(specs),
    .big_endian = true,
    .common_types = {R_68K_PLT32, R_68K_PC32, R_68K_32, R_68K_32},
    .fields = fields,
    .scan_special = scan_special,
    .apply_special = apply_special,
};

DEFINE_RELOC_HOOKS(m68k_relocs, reloc_model, .specs = specs, .spec_count = COUNT_OF(specs), .fields = fields);

// ---- The PLT ----

#define JUMP_THROUGH_PC_RELATIVE 0x4efb0171U
#define PUSH_PC_RELATIVE 0x2f3b0170U

static bool write_plt_header(const Link *link, const PltStub *stub)
{
    uint32_t table = (uint32_t)(link->slots->got_base - stub->address);
    EMIT(link, stub->code, PUSH_PC_RELATIVE, table + 4 - 2, JUMP_THROUGH_PC_RELATIVE, table + 8 - 10, 0);
    return true;
}

static bool write_jump(const Link *link, const PltStub *stub)
{
    EMIT(link, stub->code, JUMP_THROUGH_PC_RELATIVE, (uint32_t)(stub->slot - (stub->address + 2)));
    return true;
}

static bool write_lazy_entry(const Link *link, const PltStub *stub)
{
    // move.l #OFFSET_OF_RELOCATION, -(%sp); bra.l HEADER
    uint32_t offset = stub->index * (uint32_t)sizeof(Elf32_Rela);
    EMIT(link, stub->code + 8, 0x2f3c0000 | offset >> 16, offset << 16 | 0x60ff,
         (uint32_t)(stub->header - (stub->address + 16)));
    return write_jump(link, stub);
}

static const PltHooks plt_hooks = {
    .header_size = 20,
    .entry_size = 20,
    .jump_size = 8,
    .lazy_offset = 8,
    .write_header = write_plt_header,
    .write_lazy_entry = write_lazy_entry,
    .write_jump = write_jump,
};

// ---- Processors ----

// The flags name a processor, and are 0 for the 68020 and later.
#define FLAGS_68000 0x01000000U
#define COLDFIRE_ISA 0x0fU

static void prepare(Link *link)
{
    uint32_t *flags = &link->machine->elf_flags;
    const InputFile *leader = NULL;
    VEC_EACH (entry, &link->objects) {
        const InputFile *file = *entry;
        if (!file_has_code(file) || file->kind != FILE_OBJECT)
            continue;
        if (leader && !(file->elf_flags & COLDFIRE_ISA) != !(*flags & COLDFIRE_ISA)) {
            report_incompatible(link, file, leader, "the processor (ColdFire or 680x0)");
        } else if (!leader || *flags == FLAGS_68000 ||
                   (file->elf_flags & COLDFIRE_ISA) > (*flags & COLDFIRE_ISA)) {
            leader = file;
            *flags = file->elf_flags;
        }
    }
}

static void finish(Link *link)
{
    VEC_EACH (slots, &link->slots->symbols)
        if (RELAXED(slots->binding->flags) & IS_IFUNC)
            file_error(link->worker, slots->file, "%s is an IFUNC, which m68k does not have",
                       file_symbol_name(slots->file, slots->index));
    if (link->machine->elf_flags && link->slots->lazy_count + link->slots->jump_count)
        diag_error(link->worker, 0, "a PLT is supported only for the 68020 and later");
}

enum { TAG_FLOAT_ABI = 4 };
static const AttributeRule attribute_rules[ATTRIBUTE_TAGS] = {
    [TAG_FLOAT_ABI] = {MERGE_AGREED, "the floating-point ABI"}};
static const AttributeScheme attributes = {SHT_GNU_ATTRIBUTES, ".gnu.attributes", "gnu", ODD_TAGS,
                                           attribute_rules};

const Target target_m68k = {
    .emulation = "m68kelf",
    .format_name = "elf32-m68k",
    .architecture = "m68k",
    .machine = EM_68K,
    .form = {.big_endian = true},
    .has_addends = true,
    .image_base = 0x80000000,
    .max_page_size = 8 * KIB,
    .common_page_size = 8 * KIB,
    .dynamic_linker = "/lib/ld.so.1",
    .code_fill = {(const uint8_t *)"\x4e\x71", 2},
    .dynamic = {.absolute = R_68K_32,
                .distance = R_68K_PC32,
                .relative = R_68K_RELATIVE,
                .copy = R_68K_COPY,
                .got_entry = R_68K_GLOB_DAT,
                .plt_entry = R_68K_JMP_SLOT,
                .tls_module = R_68K_TLS_DTPMOD32,
                .tls_module_offset = R_68K_TLS_DTPREL32,
                .tls_thread_offset = R_68K_TLS_TPREL32},
    .thread_pointer = thread_pointer_within_block,
    .relocs = &m68k_relocs,
    .plt = &plt_hooks,
    .got = {.header_words = 1, .plt_header_words = 3, .counts_from_got = true},
    .keeps_module_offsets = true,
    .module_offset_bias = 0x8000,
    .attributes = &attributes,
    .prepare = prepare,
    .finish = finish,
};
