// s390x, after the "ELF Application Binary Interface s390x Supplement".
#include "elf/arch/targets.h"

#include "elf/arch/attributes.h"
#include "elf/arch/rewrites.h"
#include "elf/reloc/apply_loop.h"
#include "elf/reloc/scan_loop.h"
#include "elf/synthetic/plt.h"

// Instructions count distances in halfwords.
enum { FIELD_12 = 1, FIELD_20, FIELD_HALVES_12, FIELD_HALVES_16, FIELD_HALVES_32 };

static const InstructionField fields[] = {
    [FIELD_12] = {{{0, 12, 0}}},
    [FIELD_20] = {{{0, 12, 16}, {12, 8, 8}}},
    [FIELD_HALVES_12] = {{{1, 12, 0}}, .alignment = 2},
    [FIELD_HALVES_16] = {{{1, 16, 0}}, .alignment = 2},
    [FIELD_HALVES_32] = {{{1, 32, 0}}, .alignment = 2},
};

enum { SPECIAL_CALL = 1 };

#define ROW(number, name, term, base, size, check, ...)                                                      \
    [number] = {"R_390_" #name, TERM_##term, BASE_##base, size, CHECK_##check, __VA_ARGS__}
#define DATA(number, name, term, base, size)                                                                 \
    [number] = {"R_390_" #name, TERM_##term, BASE_##base, size,                                              \
                (size) == 8                ? CHECK_NONE                                                      \
                : BASE_##base == BASE_NONE ? CHECK_EITHER                                                    \
                                           : CHECK_SIGNED}
#define SHORT(number, name, term, base) ROW(number, name, term, base, 2, UNSIGNED, FIELD_12, 12)
#define LONG(number, name, term, base) ROW(number, name, term, base, 4, SIGNED, FIELD_20, 20)
#define HALVES(number, name, term, bits)                                                                     \
    ROW(number, name, term, PLACE, (bits) == 32 ? 4 : 2, SIGNED, FIELD_HALVES_##bits, (bits) + 1)

static const RelocSpec specs[] = {
    ROW(0, NONE, NONE, NONE, 0, NONE, 0),
    DATA(1, 8, SYMBOL, NONE, 1),
    SHORT(2, 12, SYMBOL, NONE),
    DATA(3, 16, SYMBOL, NONE, 2),
    DATA(4, 32, SYMBOL, NONE, 4),
    DATA(5, PC32, SYMBOL, PLACE, 4),
    SHORT(6, GOT12, GOT_ENTRY, GOT),
    DATA(7, GOT32, GOT_ENTRY, GOT, 4),
    DATA(8, PLT32, CALL, PLACE, 4),
    DATA(13, GOTOFF32, SYMBOL, GOT, 4),
    DATA(14, GOTPC, GOT, PLACE, 8),
    DATA(15, GOT16, GOT_ENTRY, GOT, 2),
    DATA(16, PC16, SYMBOL, PLACE, 2),
    HALVES(17, PC16DBL, SYMBOL, 16),
    HALVES(18, PLT16DBL, CALL, 16),
    HALVES(19, PC32DBL, SYMBOL, 32),
    ROW(20, PLT32DBL, CALL, PLACE, 4, SIGNED, FIELD_HALVES_32, 33, 0, SPECIAL_CALL),
    HALVES(21, GOTPCDBL, GOT, 32),
    DATA(22, 64, SYMBOL, NONE, 8),
    DATA(23, PC64, SYMBOL, PLACE, 8),
    DATA(24, GOT64, GOT_ENTRY, GOT, 8),
    DATA(25, PLT64, CALL, PLACE, 8),
    HALVES(26, GOTENT, GOT_ENTRY, 32),
    DATA(27, GOTOFF16, SYMBOL, GOT, 2),
    DATA(28, GOTOFF64, SYMBOL, GOT, 8),
    SHORT(29, GOTPLT12, GOT_ENTRY, GOT),
    DATA(30, GOTPLT16, GOT_ENTRY, GOT, 2),
    DATA(31, GOTPLT32, GOT_ENTRY, GOT, 4),
    DATA(32, GOTPLT64, GOT_ENTRY, GOT, 8),
    HALVES(33, GOTPLTENT, GOT_ENTRY, 32),
    DATA(34, PLTOFF16, CALL, GOT, 2),
    DATA(35, PLTOFF32, CALL, GOT, 4),
    DATA(36, PLTOFF64, CALL, GOT, 8),
    ROW(37, TLS_LOAD, NONE, NONE, 0, NONE, 0),
    ROW(38, TLS_GDCALL, DESCRIPTOR_CALL, NONE, 0, NONE, 0),
    ROW(39, TLS_LDCALL, DESCRIPTOR_CALL, NONE, 0, NONE, 0),
    DATA(41, TLS_GD64, PAIR_ENTRY, GOT, 8),
    SHORT(42, TLS_GOTIE12, OFFSET_ENTRY, GOT),
    DATA(44, TLS_GOTIE64, OFFSET_ENTRY, GOT, 8),
    DATA(46, TLS_LDM64, MODULE_ENTRY, GOT, 8),
    DATA(48, TLS_IE64, OFFSET_ENTRY, NONE, 8),
    HALVES(49, TLS_IEENT, OFFSET_ENTRY, 32),
    DATA(51, TLS_LE64, THREAD_OFFSET, NONE, 8),
    DATA(53, TLS_LDO64, MODULE_OFFSET, NONE, 8),
    LONG(57, 20, SYMBOL, NONE),
    LONG(58, GOT20, GOT_ENTRY, GOT),
    LONG(59, GOTPLT20, GOT_ENTRY, GOT),
    LONG(60, TLS_GOTIE20, OFFSET_ENTRY, GOT),
    HALVES(62, PC12DBL, SYMBOL, 12),
    HALVES(63, PLT12DBL, CALL, 12),
};

// ---- Thread-local storage ----
//
// Dynamic code loads a constant and calls __tls_get_offset, which gives an offset from the thread pointer.
// In an executable the constant is that offset itself, or says where in the GOT it is.

#define CALL_SIZE 6
#define CALL_OPCODE 0xc0e5
#define LARL_OPCODE 0xc000
#define LARL_OPCODE_BITS 0xff0f

// Only for --emit-relocs.
static const TlsRewrite tls_rewrites[] = {
    {R_390_TLS_GD64, {.type = R_390_TLS_LE64}, {.type = R_390_TLS_GOTIE64}},
    {R_390_TLS_LDM64},
    {R_390_TLS_GDCALL},
    {R_390_TLS_LDCALL},
    {0},
};

static uint32_t tls_sequence_length(RelocSite site)
{
    RelocTerm term = specs[site.reloc->type].term;
    if (term != TERM_DESCRIPTOR_CALL)
        return term != TERM_OFFSET_ENTRY;
    return site_has_room(site, 0, CALL_SIZE) &&
           load_uint(site.run->input + site.offset, 2, true) == CALL_OPCODE;
}

static bool rewrite_tls(const Link *link, RelocSite site, TlsModel model, uint64_t value)
{
    static const uint8_t nothing[CALL_SIZE] = {0xc0, 0x04},
                         load_from_got[CALL_SIZE] = {0xe3, 0x22, 0xc0, 0, 0, 0x04};
    uint8_t *place = site.run->output + site.offset;
    if (site.reloc->type == R_390_TLS_LDM64)
        store_uint(place, link->tls_address - link->slots->thread_pointer, 8, true);
    else if (site.reloc->type == R_390_TLS_GD64)
        store_uint(place,
                   model == TLS_LOCAL_EXEC ? value + (uint64_t)site.reloc->addend : value - got_origin(link),
                   8, true);
    else
        memcpy(place, model == TLS_LOCAL_EXEC ? nothing : load_from_got, CALL_SIZE);
    return true;
}

static inline bool marks_call(const ElfReloc *marker, const ElfReloc *call)
{
    return (marker->type == R_390_TLS_GDCALL || marker->type == R_390_TLS_LDCALL) &&
           marker->offset + 2 == call->offset;
}

// Assemblers put the marker on either side of the call's own relocation.
static inline bool is_rewritten_call(const Link *link, RelocSite site)
{
    const ElfReloc *call = site.reloc;
    return link->options->kind != OUTPUT_SHARED &&
           ((call > site.run->relocs && marks_call(call - 1, call)) ||
            (call + 1 < site.run->relocs + site.run->count && marks_call(call + 1, call)));
}

static inline bool scan_special(const ScanStep *step, const RelocSpec *spec)
{
    (void)spec;
    // Position-dependent code takes a function's address with LARL and a call's relocation.
    RelocSite site = step->site;
    if ((step->flags & (IS_IMPORTED | IS_IFUNC)) && !step->link->is_pic && site.offset >= 2 &&
        (load_uint(site.run->input + site.offset - 2, 2, true) & LARL_OPCODE_BITS) == LARL_OPCODE)
        scan_need(step, NEEDS_PLT | NEEDS_CANONICAL_PLT);
    return is_rewritten_call(step->link, site);
}

static inline bool apply_special(const ApplyStep *step, const RelocSpec *spec)
{
    (void)spec;
    return is_rewritten_call(step->link, step->site);
}

static const RelocModel reloc_model = {
    .specs = specs,
    .spec_count = COUNT_OF(specs),
    .big_endian = true,
    .common_types = {R_390_PLT32DBL, R_390_PC32DBL, R_390_64, R_390_32},
    .tls_sequence_length = tls_sequence_length,
    .rewrite_tls = rewrite_tls,
    .fields = fields,
    .scan_special = scan_special,
    .apply_special = apply_special,
};

DEFINE_RELOC_HOOKS(s390x_relocs, reloc_model, .specs = specs, .spec_count = COUNT_OF(specs),
                   .fields = fields);

// ---- The PLT ----

// For the LARL or JG that starts `at` bytes into a stub.
static bool aim(const Link *link, const PltStub *stub, unsigned at, uint64_t target)
{
    return aim_instruction(link, R_390_PC32DBL, stub->code + at + 2, stub->address + at, target);
}

static bool write_plt_header(const Link *link, const PltStub *stub)
{
    // stg %r1, 56(%r15); larl %r1, GOT; mvc 48(8,%r15), 8(%r1); lg %r1, 16(%r1); br %r1
    EMIT(link, stub->code, 0xe310f038, 0x0024c010, 0, 0xd207f030, 0x1008e310, 0x10100004, 0x07f10700,
         0x07000700);
    return aim(link, stub, 6, link->slots->got_base);
}

static bool write_jump(const Link *link, const PltStub *stub)
{
    // larl %r1, SLOT; lg %r1, 0(%r1); br %r1; and for a lazy entry, basr %r1, 0
    EMIT(link, stub->code, 0xc0100000, 0x0000e310, 0x10000004, 0x07f10d10);
    return aim(link, stub, 0, stub->slot);
}

static bool write_lazy_entry(const Link *link, const PltStub *stub)
{
    // lgf %r1, 12(%r1); jg HEADER; the offset of the relocation
    EMIT(link, stub->code + 16, 0xe310100c, 0x0014c0f4, 0, stub->index * (uint32_t)sizeof(Elf64_Rela));
    return write_jump(link, stub) && aim(link, stub, 22, stub->header);
}

static const PltHooks plt_hooks = {
    .header_size = 32,
    .entry_size = 32,
    .jump_size = 16,
    .lazy_offset = 14,
    .write_header = write_plt_header,
    .write_lazy_entry = write_lazy_entry,
    .write_jump = write_jump,
};

// Compilers mark any object that could tell the vector ABIs apart, whether or not it matters.
enum { TAG_VECTOR_ABI = 8 };
static const AttributeRule attribute_rules[ATTRIBUTE_TAGS] = {[TAG_VECTOR_ABI] = {MERGE_GREATEST}};
static const AttributeScheme attributes = {SHT_GNU_ATTRIBUTES, ".gnu.attributes", "gnu", ODD_TAGS,
                                           attribute_rules};

const Target target_s390x = {
    .emulation = "elf64_s390",
    .format_name = "elf64-s390",
    .architecture = "s390:64-bit",
    .machine = EM_S390,
    .form = {.is_64 = true, .big_endian = true},
    .has_addends = true,
    .image_base = 0x1000000,
    .max_page_size = 4 * KIB,
    .common_page_size = 4 * KIB,
    .dynamic_linker = "/lib/ld64.so.1",
    .code_fill = {(const uint8_t *)"\x07", 1},
    .dynamic = {.absolute = R_390_64,
                .relative = R_390_RELATIVE,
                .irelative = R_390_IRELATIVE,
                .copy = R_390_COPY,
                .got_entry = R_390_GLOB_DAT,
                .plt_entry = R_390_JMP_SLOT,
                .tls_module = R_390_TLS_DTPMOD,
                .tls_module_offset = R_390_TLS_DTPOFF,
                .tls_thread_offset = R_390_TLS_TPOFF},
    .thread_pointer = thread_pointer_after_block,
    .relocs = &s390x_relocs,
    .plt = &plt_hooks,
    .got = {.header_words = 3, .plt_header_words = 3, .counts_from_got = true},
    .keeps_module_offsets = true,
    .tls_rewrites = tls_rewrites,
    .has_wide_hash_table = true,
    .attributes = &attributes,
    // Code can take only even addresses, such as those of _edata and __bss_start.
    .script = {.after_data = "  . = ALIGN(2);\n"},
};
