// 64-bit PowerPC's PLTs, and its two targets. What the ABIs call .plt is .got.plt here, their .glink is
// .plt, and the call stubs are in .plt.sec.
#include "elf/arch/ppc64/ppc64.h"

#include "elf/arch/targets.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/plt.h"

// The loader finds the first lazy entry this far after what DT_PPC64_GLINK says.
#define GLINK_BIAS 32
// Beyond this, the loader expects ELFv1's entries to be longer.
#define MOST_SHORT_ENTRIES 0x8000

static bool branch_to_header(const Link *link, const PltStub *stub, unsigned at)
{
    EMIT(link, stub->code + at, PPC_B);
    return aim_instruction(link, R_PPC64_REL24, stub->code + at, stub->address + at, stub->header);
}

// ---- ELFv2 ----

#define V2_HEADER_SIZE 52
#define SUBTRACT_R11_FROM_R12 0x7d8b6050U
#define QUARTER_R0 0x7800f082U

// A lazy entry's address, in r12, gives its index. The loader wants that in r0, and its handle in r11.
static bool write_v2_header(const Link *link, const PltStub *stub)
{
    uint64_t distance = link->slots->got_base - (stub->address + 8);
    EMIT(link, stub->code, PPC_MFLR(0), PPC_CALL_NEXT, PPC_MFLR(11), PPC_MTLR(0), SUBTRACT_R11_FROM_R12,
         PPC(PPC_ADDI, 0, 12, 8 - V2_HEADER_SIZE), QUARTER_R0,
         PPC(PPC_ADDIS, 11, 11, high_adjusted(distance)), PPC(PPC_ADDI, 11, 11, distance),
         PPC(PPC_LD, 12, 11, 0), PPC(PPC_LD, 11, 11, 8), PPC_MTCTR(12), PPC_BCTR);
    return fits_two_halves(distance);
}

static bool write_v2_lazy_entry(const Link *link, const PltStub *stub)
{
    return branch_to_header(link, stub, 0);
}

// A caller through a pointer has the stub's address in r12. A direct one has the TOC pointer.
static bool write_v2_jump(const Link *link, const PltStub *stub)
{
    uint64_t from_stub = stub->slot - stub->address, from_toc = stub->slot - got_origin(link);
    EMIT(link, stub->code, PPC(PPC_ADDIS, 12, 12, high_adjusted(from_stub)), PPC(PPC_LD, 12, 12, from_stub),
         PPC_MTCTR(12), PPC_BCTR, PPC(PPC_STD, 2, 1, toc_save_offset(link)),
         PPC(PPC_ADDIS, 12, 2, high_adjusted(from_toc)), PPC(PPC_LD, 12, 12, from_toc), PPC_MTCTR(12),
         PPC_BCTR);
    return fits_two_halves(from_stub) && fits_two_halves(from_toc);
}

static const PltHooks v2_plt = {
    .header_size = V2_HEADER_SIZE,
    .entry_size = 4,
    .jump_size_with_landing_pad = 36,
    .is_always_split = true,
    .write_header = write_v2_header,
    .write_lazy_entry = write_v2_lazy_entry,
    .write_jump = write_v2_jump,
};

// ---- ELFv1 ----

#define ZERO_R2_AFTER_R12 0x7d826278U // xor r2, r12, r12
#define ADD_R2_TO_R11 0x7d6b1214U

static bool write_v1_header(const Link *link, const PltStub *stub)
{
    uint64_t distance = link->slots->got_base - (stub->address + 8);
    EMIT(link, stub->code, PPC_MFLR(12), PPC_CALL_NEXT, PPC_MFLR(11), PPC_MTLR(12),
         PPC(PPC_ADDIS, 11, 11, high_adjusted(distance)), PPC(PPC_ADDI, 11, 11, distance),
         PPC(PPC_LD, 12, 11, 0), PPC(PPC_LD, 2, 11, 8), PPC_MTCTR(12), PPC(PPC_LD, 11, 11, 16), PPC_BCTR);
    return fits_two_halves(distance);
}

static bool write_v1_lazy_entry(const Link *link, const PltStub *stub)
{
    if (stub->index >= MOST_SHORT_ENTRIES) {
        EMIT(link, stub->code, PPC(PPC_ADDIS, 0, 0, stub->index >> 16), PPC(PPC_ORI, 0, 0, stub->index));
        return branch_to_header(link, stub, 8);
    }
    EMIT(link, stub->code, PPC(PPC_ADDI, 0, 0, stub->index));
    return branch_to_header(link, stub, 4);
}

// A slot of .got.plt is a descriptor, and a GOT entry points to one. Another thread may be binding the
// slot, so the load of its TOC pointer is made to depend on that of its code.
static bool write_v1_jump(const Link *link, const PltStub *stub)
{
    uint64_t from_toc = stub->slot - got_origin(link);
    bool is_pointer = stub->slot - link->slots->got_address < link_synthetic(link, SYNTHETIC_GOT)->size;
    EMIT(link, stub->code, PPC(PPC_STD, 2, 1, toc_save_offset(link)),
         PPC(PPC_ADDIS, 11, 2, high_adjusted(from_toc)),
         PPC(is_pointer ? PPC_LD : PPC_ADDI, 11, 11, from_toc), PPC(PPC_LD, 12, 11, 0), PPC_MTCTR(12),
         ZERO_R2_AFTER_R12, ADD_R2_TO_R11, PPC(PPC_LD, 2, 11, 8), PPC(PPC_LD, 11, 11, 16), PPC_BCTR);
    return fits_two_halves(from_toc);
}

static const PltHooks v1_plt = {
    .header_size = 44,
    .entry_size = 8,
    .long_entry_size = 12,
    .short_entry_count = MOST_SHORT_ENTRIES,
    .jump_size_with_landing_pad = 40,
    .is_always_split = true,
    .write_header = write_v1_header,
    .write_lazy_entry = write_v1_lazy_entry,
    .write_jump = write_v1_jump,
};

// ---- Both ----

static void list_dynamic_tags(const Link *link, DynamicTagWriter put, void *context)
{
    const InputSection *entries = link_synthetic(link, SYNTHETIC_PLT);
    if (link->slots->lazy_count)
        put(context, DT_PPC64_GLINK,
            entries->output ? section_address(link, entries) + link->target->plt->header_size - GLINK_BIAS
                            : 0);
}

static void prepare(Link *link)
{
    uint32_t version = link->target->has_descriptors ? 1 : 2, *flags = &link->machine->elf_flags;
    if (*flags && *flags != version)
        diag_error(link->worker, 0, "the inputs have the ELFv%u ABI, which is not supported for %s", *flags,
                   link->target->emulation);
    *flags = version;
    if (link->target->has_descriptors)
        ppc64_drop_dead_descriptors(link);
    ppc64_survey_tocs(link);
}

static bool adjust_layout(Link *link)
{
    return plan_thunks(link, false);
}

// One tag has both the kind of floating point and that of long double.
enum { TAG_FLOAT_ABI = 4, FLOAT_KIND = 3, LONG_DOUBLE_KIND = 12 };

static void merge_float_abi(Link *link, const InputFile *file, const Attributes *own, Attributes *merged)
{
    (void)merged;
    merge_agreed_bits(link, file, own, TAG_FLOAT_ABI, FLOAT_KIND, "the floating-point ABI");
    merge_agreed_bits(link, file, own, TAG_FLOAT_ABI, LONG_DOUBLE_KIND, "the format of long double");
}

static const AttributeRule attribute_rules[ATTRIBUTE_TAGS] = {[TAG_FLOAT_ABI] = {MERGE_BY_HOOK}};
static const AttributeScheme attributes = {SHT_GNU_ATTRIBUTES, ".gnu.attributes", "gnu",
                                           ODD_TAGS,           attribute_rules,   merge_float_abi};
static const FlagRules flag_rules = {0, {{EF_PPC64_ABI, true, "the version of the ABI"}}};

#define COMMON_MEMBERS                                                                                       \
    .architecture = "powerpc:common64", .machine = EM_PPC64, .has_addends = true, .image_base = 0x10000000,  \
    .max_page_size = 64 * KIB, .common_page_size = 4 * KIB, .thread_pointer = thread_pointer_within_block,   \
    .keeps_module_offsets = true, .module_offset_bias = 0x8000, .flags = &flag_rules,                        \
    .attributes = &attributes, .thunks = &ppc64_thunks, .define_symbols = ppc64_define_routines,             \
    .place_symbols = ppc64_place_routines, .prepare = prepare, .adjust_layout = adjust_layout,               \
    .finish = write_thunks, .list_dynamic_tags = list_dynamic_tags
#define DYNAMIC_TYPES                                                                                        \
    .absolute = R_PPC64_ADDR64, .relative = R_PPC64_RELATIVE, .irelative = R_PPC64_IRELATIVE,                \
    .copy = R_PPC64_COPY, .got_entry = R_PPC64_GLOB_DAT, .plt_entry = R_PPC64_JMP_SLOT,                      \
    .tls_module = R_PPC64_DTPMOD64, .tls_module_offset = R_PPC64_DTPREL64,                                   \
    .tls_thread_offset = R_PPC64_TPREL64
// GCC lets the parts of an aligned object share one high half, and so counts on an aligned TOC pointer.
#define GOT_SHAPE(reserved)                                                                                  \
    {.header_words = 1,                                                                                      \
     .plt_header_words = (reserved),                                                                         \
     .counts_from_got = true,                                                                                \
     .bias = 0x8000,                                                                                         \
     .alignment = 256,                                                                                       \
     .symbol = ".TOC.",                                                                                      \
     .ifuncs_are_eager = true}
#define TOC_MEMBERS "*(.got) *(.toc)"

const Target target_ppc64le = {
    COMMON_MEMBERS,
    .emulation = "elf64lppc",
    .format_name = "elf64-powerpcle",
    .form = {.is_64 = true},
    .dynamic_linker = "/lib64/ld64.so.2",
    .code_fill = {(const uint8_t *)"\0\0\0\x60", 4},
    .dynamic = {DYNAMIC_TYPES},
    .relocs = &ppc64le_relocs,
    .plt = &v2_plt,
    .got = GOT_SHAPE(2),
    .script = {.in_got = TOC_MEMBERS},
};

const Target target_ppc64be = {
    COMMON_MEMBERS,
    .emulation = "elf64ppc",
    .format_name = "elf64-powerpc",
    .form = {.is_64 = true, .big_endian = true},
    .dynamic_linker = "/lib64/ld64.so.1",
    .code_fill = {(const uint8_t *)"\x60\0\0\0", 4},
    .dynamic = {DYNAMIC_TYPES, .descriptor_irelative = R_PPC64_JMP_IREL},
    .relocs = &ppc64be_relocs,
    .plt = &v1_plt,
    .got = GOT_SHAPE(3),
    .has_descriptors = true,
    .code_section = ppc64_code_section,
    .script = {.before_got = "  .opd : { *(.opd) }\n", .in_got = TOC_MEMBERS},
};
