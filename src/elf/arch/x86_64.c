// x86-64, after the System V AMD64 psABI.
#include "elf/arch/targets.h"

#include "elf/arch/x86.h"
#include "elf/reloc/apply_loop.h"
#include "elf/reloc/scan_loop.h"

// For instructions with the two-byte REX2 prefix, and the four-byte EVEX one, of APX.
enum {
    CODE_4_GOTPCRELX = 43,
    CODE_4_GOTTPOFF = 44,
    CODE_4_GOTPC32_TLSDESC = 45,
    CODE_5_GOTPCRELX = 46,
    CODE_5_GOTTPOFF = 47,
    CODE_6_GOTPCRELX = 49,
    CODE_6_GOTTPOFF = 50,
};

#define ROW(type, term, base, size, check)                                                                   \
    [R_X86_64_##type] = {"R_X86_64_" #type, TERM_##term, BASE_##base, size, CHECK_##check}
#define APX_ROW(type, term) [type] = {"R_X86_64_" #type, TERM_##term, BASE_PLACE, 4, CHECK_SIGNED}

static const RelocSpec specs[] = {
    ROW(NONE, NONE, NONE, 0, NONE),
    ROW(64, SYMBOL, NONE, 8, NONE),
    ROW(32, SYMBOL, NONE, 4, UNSIGNED),
    ROW(32S, SYMBOL, NONE, 4, SIGNED),
    ROW(16, SYMBOL, NONE, 2, EITHER),
    ROW(8, SYMBOL, NONE, 1, EITHER),
    ROW(PC64, SYMBOL, PLACE, 8, NONE),
    ROW(PC32, SYMBOL, PLACE, 4, SIGNED),
    ROW(PC16, SYMBOL, PLACE, 2, EITHER),
    ROW(PC8, SYMBOL, PLACE, 1, SIGNED),
    ROW(GOTOFF64, SYMBOL, GOT, 8, NONE),
    ROW(PLT32, CALL, PLACE, 4, SIGNED),
    ROW(PLTOFF64, CALL, GOT, 8, NONE),
    ROW(GOT32, GOT_ENTRY, GOT, 4, SIGNED),
    ROW(GOT64, GOT_ENTRY, GOT, 8, NONE),
    ROW(GOTPLT64, GOT_ENTRY, GOT, 8, NONE),
    ROW(GOTPCREL, GOT_ENTRY, PLACE, 4, SIGNED),
    ROW(GOTPCREL64, GOT_ENTRY, PLACE, 8, NONE),
    ROW(GOTPCRELX, GOT_ENTRY, PLACE, 4, SIGNED),
    ROW(REX_GOTPCRELX, GOT_ENTRY, PLACE, 4, SIGNED),
    ROW(GOTPC32, GOT, PLACE, 4, SIGNED),
    ROW(GOTPC64, GOT, PLACE, 8, NONE),
    ROW(SIZE32, SIZE, NONE, 4, EITHER),
    ROW(SIZE64, SIZE, NONE, 8, NONE),
    ROW(TPOFF32, THREAD_OFFSET, NONE, 4, SIGNED),
    ROW(TPOFF64, THREAD_OFFSET, NONE, 8, NONE),
    ROW(DTPOFF32, MODULE_OFFSET, NONE, 4, SIGNED),
    ROW(DTPOFF64, MODULE_OFFSET, NONE, 8, NONE),
    ROW(GOTTPOFF, OFFSET_ENTRY, PLACE, 4, SIGNED),
    ROW(TLSGD, PAIR_ENTRY, PLACE, 4, SIGNED),
    ROW(TLSLD, MODULE_ENTRY, PLACE, 4, SIGNED),
    ROW(GOTPC32_TLSDESC, DESCRIPTOR_ENTRY, PLACE, 4, SIGNED),
    ROW(TLSDESC_CALL, DESCRIPTOR_CALL, NONE, 0, NONE),
    APX_ROW(CODE_4_GOTPCRELX, GOT_ENTRY),
    APX_ROW(CODE_5_GOTPCRELX, GOT_ENTRY),
    APX_ROW(CODE_6_GOTPCRELX, GOT_ENTRY),
    APX_ROW(CODE_4_GOTTPOFF, OFFSET_ENTRY),
    APX_ROW(CODE_5_GOTTPOFF, OFFSET_ENTRY),
    APX_ROW(CODE_6_GOTTPOFF, OFFSET_ENTRY),
    APX_ROW(CODE_4_GOTPC32_TLSDESC, DESCRIPTOR_ENTRY),
};

enum { PREFIX_REX2 = 0xd5 };

#define LOAD_THREAD_POINTER "\x64\x48\x8b\x04\x25\0\0\0\0" // mov %fs:0, %rax

static bool store_signed_32(uint8_t *field, uint64_t value)
{
    store_le32(field, value);
    return (int64_t)value == sign_extend(value, 32);
}

// ---- Loads through the GOT ----

static inline bool can_bypass_got(const Link *link, RelocSite site)
{
    (void)link;
    uint32_t type = site.reloc->type;
    if ((type != R_X86_64_REX_GOTPCRELX && type != R_X86_64_GOTPCRELX && type != CODE_4_GOTPCRELX) ||
        site.reloc->addend != -4 || site.offset < 2)
        return false;
    const uint8_t *field = site.run->input + site.offset;
    return is_bare_displacement(field[-1]) &&
           (field[-2] == OP_MOV_LOAD ||
            (type == R_X86_64_GOTPCRELX && is_indirect_branch(field[-2], field[-1])));
}

static bool bypasses_got(const Link *link, const RelocRun *run, const ElfReloc *reloc)
{
    return can_bypass_got(link, (RelocSite){run, reloc, reloc->offset - run->start});
}

static inline bool bypass_got(const Link *link, RelocSite site, uint64_t address)
{
    (void)link;
    const uint8_t *input = site.run->input + site.offset;
    uint8_t *field = site.run->output + site.offset;
    if (input[-2] == OP_MOV_LOAD)
        field[-2] = OP_LEA;
    else
        make_branch_direct(site);
    return store_signed_32(field, address - (site.run->address + site.offset + 4));
}

// ---- Thread-local storage ----

// How a general- or local-dynamic sequence calls __tls_get_addr.
typedef enum { CALL_UNKNOWN, CALL_DIRECT, CALL_THROUGH_GOT, CALL_LARGE_MODEL } TlsCall;

static TlsCall tls_call_form(RelocSite site)
{
    if (!has_code(site, -3, CODE("\x48\x8d\x3d"))) // lea x(%rip), %rdi
        return CALL_UNKNOWN;
    // movabs $__tls_get_addr@pltoff, %rax; add REG, %rax; call *%rax
    if (has_code(site, 4, CODE("\x48\xb8")) && has_code(site, 17, CODE("\xff\xd0")) &&
        next_reloc_is_at(site, 6))
        return CALL_LARGE_MODEL;
    if (site.reloc->type == R_X86_64_TLSGD) {
        bool is_call = has_code(site, 4, CODE("\x66\x66\x48\xe8")) ||
                       has_code(site, 4, CODE("\x66\x48\xff\x15")) ||
                       has_code(site, 4, CODE("\x66\x48\x67\xe8"));
        return is_call && has_code(site, -4, CODE("\x66")) && site_has_room(site, 4, 12) &&
                       next_reloc_is_at(site, 8)
                   ? CALL_DIRECT
                   : CALL_UNKNOWN;
    }
    if (has_code(site, 4, CODE("\xe8")) && site_has_room(site, 3, 9) && next_reloc_is_at(site, 5))
        return CALL_DIRECT;
    bool is_call = has_code(site, 4, CODE("\xff\x15")) || has_code(site, 4, CODE("\x67\xe8"));
    return is_call && site_has_room(site, 3, 10) && next_reloc_is_at(site, 6) ? CALL_THROUGH_GOT
                                                                              : CALL_UNKNOWN;
}

// A 64-bit instruction of the form OPCODE x(%rip), REG.
static bool is_wide_rip_load(RelocSite site, bool has_rex2, uint8_t opcode)
{
    if (site.offset < 3U + has_rex2)
        return false;
    const uint8_t *field = site.run->input + site.offset;
    bool is_wide =
        has_rex2 ? field[-4] == PREFIX_REX2 && (field[-3] & 0x88) == 0x08 : (field[-3] & 0xfb) == 0x48;
    return is_wide && field[-2] == opcode && is_bare_displacement(field[-1]) && site.reloc->addend == -4;
}

static uint32_t tls_sequence_length(RelocSite site)
{
    uint32_t type = site.reloc->type;
    switch (type) {
    case R_X86_64_TLSGD:
    case R_X86_64_TLSLD:
        return tls_call_form(site) == CALL_UNKNOWN ? 0 : 2;
    case R_X86_64_GOTTPOFF:
    case CODE_4_GOTTPOFF:
        return is_wide_rip_load(site, type == CODE_4_GOTTPOFF, OP_MOV_LOAD) ||
               is_wide_rip_load(site, type == CODE_4_GOTTPOFF, OP_ADD_LOAD);
    case R_X86_64_GOTPC32_TLSDESC:
    case CODE_4_GOTPC32_TLSDESC:
        return is_wide_rip_load(site, type == CODE_4_GOTPC32_TLSDESC, OP_LEA);
    case R_X86_64_TLSDESC_CALL:
        return has_code(site, 0, CODE(CALL_DESCRIPTOR));
    default:
        return 0;
    }
}

// Turns OPCODE x(%rip), REG into its form with an immediate. The register moves from ModRM's reg field to
// its r/m field, so the prefix's R bits (2, and 6 in REX2) become its B bits (0 and 4).
static bool use_immediate(RelocSite site, bool has_rex2, uint64_t value)
{
    const uint8_t *input = site.run->input + site.offset;
    uint8_t *field = site.run->output + site.offset;
    unsigned r_bits = has_rex2 ? 0x44 : 0x04;
    field[-3] = (uint8_t)((input[-3] & ~(r_bits | r_bits >> 2)) | (input[-3] & r_bits) >> 2);
    make_operand_immediate(site);
    return store_signed_32(field, value);
}

static bool rewrite_general_dynamic(RelocSite site, TlsModel model, uint64_t value)
{
    bool is_large = tls_call_form(site) == CALL_LARGE_MODEL;
    uint64_t start = site.offset - (is_large ? 3 : 4);
    uint8_t *code = site.run->output + start;
    // Then lea OFFSET(%rax), %rax; or add ENTRY(%rip), %rax.
    emit(code, model == TLS_LOCAL_EXEC ? CODE(LOAD_THREAD_POINTER "\x48\x8d\x80")
                                       : CODE(LOAD_THREAD_POINTER "\x48\x03\x05"));
    if (is_large)
        emit(code + 16, CODE(SIX_BYTE_NOP));
    return store_signed_32(code + 12, model == TLS_LOCAL_EXEC ? value + (uint64_t)site.reloc->addend + 4
                                                              : value - (site.run->address + start + 16));
}

static void rewrite_local_dynamic(RelocSite site)
{
    // Prefixes or a long no-op make up the length.
    TlsCall form = tls_call_form(site);
    emit(site.run->output + site.offset - 3,
         form == CALL_DIRECT        ? CODE("\x66\x66\x66" LOAD_THREAD_POINTER)
         : form == CALL_THROUGH_GOT ? CODE("\x66\x66\x66\x66" LOAD_THREAD_POINTER)
                                    : CODE("\x66\x66\x66\x66\x2e\x0f\x1f\x84\0\0\0\0\0" LOAD_THREAD_POINTER));
}

static bool rewrite_tls(const Link *link, RelocSite site, TlsModel model, uint64_t value)
{
    (void)link;
    uint32_t type = site.reloc->type;
    uint8_t *field = site.run->output + site.offset;
    if (type == R_X86_64_TLSGD)
        return rewrite_general_dynamic(site, model, value);
    if (type == R_X86_64_TLSLD) {
        rewrite_local_dynamic(site);
        return true;
    }
    if (type == R_X86_64_TLSDESC_CALL) {
        emit(field, CODE(TWO_BYTE_NOP));
        return true;
    }
    if (model == TLS_LOCAL_EXEC)
        return use_immediate(site, type == CODE_4_GOTTPOFF || type == CODE_4_GOTPC32_TLSDESC, value);
    field[-2] = OP_MOV_LOAD;
    return store_signed_32(field, value - (site.run->address + site.offset + 4));
}

static const RelocModel reloc_model = {
    .specs = specs,
    .spec_count = COUNT_OF(specs),
    .common_types = {R_X86_64_PLT32, R_X86_64_PC32, R_X86_64_64, R_X86_64_32},
    .can_bypass_got = can_bypass_got,
    .tls_sequence_length = tls_sequence_length,
    .bypass_got = bypass_got,
    .rewrite_tls = rewrite_tls,
};

DEFINE_RELOC_HOOKS(x86_64_relocs, reloc_model, .specs = specs, .spec_count = COUNT_OF(specs));

// ---- The PLT ----

#define END_BRANCH "\xf3\x0f\x1e\xfa"

// Fills in the displacement that ends `end` bytes into a stub.
static bool aim(const PltStub *stub, unsigned end, uint64_t target)
{
    return store_signed_32(stub->code + end - 4, target - (stub->address + end));
}

static bool write_plt_header(const Link *link, const PltStub *stub)
{
    // push GOT+8(%rip); jmp *GOT+16(%rip); nop
    emit(stub->code, CODE("\xff\x35\0\0\0\0\xff\x25\0\0\0\0\x0f\x1f\x40\0"));
    return aim(stub, 6, link->slots->got_base + 8) && aim(stub, 12, link->slots->got_base + 16);
}

static bool write_lazy_entry(const Link *link, const PltStub *stub)
{
    if (link->slots->has_landing_pads) {
        // endbr64; push $INDEX; jmp HEADER; nop
        emit(stub->code, CODE(END_BRANCH "\x68\0\0\0\0\xe9\0\0\0\0\x66\x90"));
        store_le32(stub->code + 5, stub->index);
        return aim(stub, 14, stub->header);
    }
    // jmp *SLOT(%rip); push $INDEX; jmp HEADER
    emit(stub->code, CODE("\xff\x25\0\0\0\0\x68\0\0\0\0\xe9\0\0\0\0"));
    store_le32(stub->code + 7, stub->index);
    return aim(stub, 6, stub->slot) && aim(stub, 16, stub->header);
}

static bool write_jump(const Link *link, const PltStub *stub)
{
    if (link->slots->has_landing_pads) {
        emit(stub->code, CODE(END_BRANCH "\xff\x25\0\0\0\0\x66\x0f\x1f\x44\0\0"));
        return aim(stub, 10, stub->slot);
    }
    emit(stub->code, CODE("\xff\x25\0\0\0\0\x66\x90"));
    return aim(stub, 6, stub->slot);
}

static const PltHooks plt_hooks = {
    .header_size = 16,
    .entry_size = 16,
    .jump_size = 8,
    .jump_size_with_landing_pad = 16,
    .lazy_offset = 6,
    .write_header = write_plt_header,
    .write_lazy_entry = write_lazy_entry,
    .write_jump = write_jump,
    .retpoline = &x86_64_retpoline_plt,
};

const Target target_x86_64 = {
    .emulation = "elf_x86_64",
    .format_name = "elf64-x86-64",
    .architecture = "i386:x86-64",
    .machine = EM_X86_64,
    .form = {.is_64 = true},
    .has_addends = true,
    .image_base = 0x400000,
    .max_page_size = 4 * KIB,
    .common_page_size = 4 * KIB,
    .dynamic_linker = "/lib64/ld-linux-x86-64.so.2",
    .code_fill = {(const uint8_t *)"\x90", 1},
    .dynamic = {.absolute = R_X86_64_64,
                .relative = R_X86_64_RELATIVE,
                .irelative = R_X86_64_IRELATIVE,
                .copy = R_X86_64_COPY,
                .got_entry = R_X86_64_GLOB_DAT,
                .plt_entry = R_X86_64_JUMP_SLOT,
                .tls_module = R_X86_64_DTPMOD64,
                .tls_module_offset = R_X86_64_DTPOFF64,
                .tls_thread_offset = R_X86_64_TPOFF64,
                .tls_descriptor = R_X86_64_TLSDESC},
    .thread_pointer = thread_pointer_after_block,
    .relocs = &x86_64_relocs,
    .plt = &plt_hooks,
    .bypasses_got = bypasses_got,
    .got = {.plt_header_words = 3},
    .separates_code = true,
};
