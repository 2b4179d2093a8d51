// x86-64, after the System V AMD64 psABI.
#include "elf/arch/x86_64.h"

#include "elf/reloc/apply_loop.h"
#include "elf/reloc/scan_loop.h"

static const RelocSpec specs[] = {
    X86_64_COMMON_ROWS,
    ROW(64, SYMBOL, NONE, 8, NONE),
    ROW(32, SYMBOL, NONE, 4, UNSIGNED),
};

#define LOAD_THREAD_POINTER "\x64\x48\x8b\x04\x25\0\0\0\0" // mov %fs:0, %rax

static bool bypasses_got(const Link *link, const RelocRun *run, const ElfReloc *reloc)
{
    return can_bypass_got(link, (RelocSite){run, reloc, reloc->offset - run->start});
}

// ---- Thread-local storage ----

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
        return tls_call_form(site, false) == CALL_UNKNOWN ? 0 : 2;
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

static bool rewrite_general_dynamic(RelocSite site, TlsModel model, uint64_t value)
{
    bool is_large = tls_call_form(site, false) == CALL_LARGE_MODEL;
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
    TlsCall form = tls_call_form(site, false);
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

const PltHooks x86_64_plt = {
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
    X86_64_COMMON_MEMBERS(R_X86_64_64),
    .emulation = "elf_x86_64",
    .format_name = "elf64-x86-64",
    .architecture = "i386:x86-64",
    .form = {.is_64 = true},
    .dynamic_linker = "/lib64/ld-linux-x86-64.so.2",
    .relocs = &x86_64_relocs,
    .bypasses_got = bypasses_got,
};
