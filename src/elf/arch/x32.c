// x32, after the ILP32 chapter of the System V AMD64 psABI. Its files are ELF32, but an entry of its GOT
// has 8 bytes, as jumps load that many.
#include "elf/arch/x86_64.h"

#include "elf/reloc/apply_loop.h"
#include "elf/reloc/scan_loop.h"

enum { SPECIAL_WIDE_POINTER = 1 };

static const RelocSpec specs[] = {
    X86_64_COMMON_ROWS,
    ROW(32, SYMBOL, NONE, 4, EITHER),
    // Its low half is a pointer like any other, which the loader can fill in.
    [R_X86_64_64] = {"R_X86_64_64", TERM_SYMBOL, BASE_NONE, 4, CHECK_NONE, .special = SPECIAL_WIDE_POINTER},
};

static inline bool scan_special(const ScanStep *step, const RelocSpec *spec)
{
    (void)spec;
    if (!site_has_room(step->site, 0, 8))
        report_malformed_reloc(step->link, step->worker, step->site.run, step->site.reloc);
    return false;
}

// Writes the high half, and leaves the low one to the loop.
static inline bool apply_special(const ApplyStep *step, const RelocSpec *spec)
{
    RelocSite site = step->site;
    AddressAction action = address_action(step->link, spec, step->referent.flags, site.run->section);
    bool is_final = action != ACTION_RELATIVE && action != ACTION_SYMBOLIC;
    if (site_has_room(site, 0, 8))
        store_le32(site.run->output + site.offset + 4,
                   is_final ? (step->referent.address + (uint64_t)site.reloc->addend) >> 32 : 0);
    return false;
}

// ---- Thread-local storage ----

#define LOAD_THREAD_POINTER "\x64\x8b\x04\x25\0\0\0\0" // mov %fs:0, %eax
#define CALL_DESCRIPTOR_32 "\x67" CALL_DESCRIPTOR      // call *(%eax)

enum { REX = 0x40, REX_R = 0x04, REX_W = 0x08 };

// OPCODE x(%rip), REG of either width, if the byte before it can be taken for a prefix with only these bits.
static bool is_rip_load(RelocSite site, uint8_t opcode, unsigned rex_bits)
{
    const uint8_t *field = site.run->input + site.offset;
    return site.offset >= 3 && (field[-3] & ~rex_bits) == REX && field[-2] == opcode &&
           is_bare_displacement(field[-1]) && site.reloc->addend == -4;
}

static uint32_t tls_sequence_length(RelocSite site)
{
    switch (site.reloc->type) {
    case R_X86_64_TLSGD:
    case R_X86_64_TLSLD:
        return tls_call_form(site, true) == CALL_UNKNOWN ? 0 : 2;
    case R_X86_64_GOTTPOFF:
        // The prefix is optional here, so what looks like one may end the instruction before. Only one
        // with the R bit would have to change, and such a load stays as it is.
        return is_rip_load(site, OP_MOV_LOAD, REX_W) || is_rip_load(site, OP_ADD_LOAD, REX_W);
    case R_X86_64_GOTPC32_TLSDESC:
        return is_rip_load(site, OP_LEA, REX_W | REX_R);
    case R_X86_64_TLSDESC_CALL:
        return has_code(site, 0, CODE(CALL_DESCRIPTOR_32)) || has_code(site, 0, CODE(CALL_DESCRIPTOR));
    default:
        return 0;
    }
}

static bool rewrite_tls(const Link *link, RelocSite site, TlsModel model, uint64_t value)
{
    (void)link;
    uint8_t *field = site.run->output + site.offset;
    uint64_t place = site.run->address + site.offset;
    switch (site.reloc->type) {
    case R_X86_64_TLSGD:
        // Then lea OFFSET(%rax), %rax; or add ENTRY(%rip), %rax.
        emit(field - 3, model == TLS_LOCAL_EXEC ? CODE(LOAD_THREAD_POINTER "\x48\x8d\x80")
                                                : CODE(LOAD_THREAD_POINTER "\x48\x03\x05"));
        return store_signed_32(field + 8, model == TLS_LOCAL_EXEC ? value + (uint64_t)site.reloc->addend + 4
                                                                  : value - (place + 12));
    case R_X86_64_TLSLD:
        // A no-op makes up the length.
        emit(field - 3, tls_call_form(site, true) == CALL_DIRECT
                            ? CODE("\x0f\x1f\x40\0" LOAD_THREAD_POINTER)
                            : CODE("\x66\x0f\x1f\x40\0" LOAD_THREAD_POINTER));
        return true;
    case R_X86_64_TLSDESC_CALL:
        emit(field, has_code(site, 0, CODE(CALL_DESCRIPTOR)) ? CODE(TWO_BYTE_NOP) : CODE("\x0f\x1f\0"));
        return true;
    default:
        if (model == TLS_LOCAL_EXEC)
            return use_immediate(site, false, value);
        field[-2] = OP_MOV_LOAD;
        return store_signed_32(field, value - (place + 4));
    }
}

static const RelocModel reloc_model = {
    .specs = specs,
    .spec_count = COUNT_OF(specs),
    .common_types = {R_X86_64_PLT32, R_X86_64_PC32, R_X86_64_32S, R_X86_64_32},
    .can_bypass_got = can_bypass_got,
    .tls_sequence_length = tls_sequence_length,
    .bypass_got = bypass_got,
    .rewrite_tls = rewrite_tls,
    .scan_special = scan_special,
    .apply_special = apply_special,
};

DEFINE_RELOC_HOOKS(x32_relocs, reloc_model, .specs = specs, .spec_count = COUNT_OF(specs));

const Target target_x32 = {
    X86_64_COMMON_MEMBERS(R_X86_64_32),
    .emulation = "elf32_x86_64",
    .format_name = "elf32-x86-64",
    .architecture = "i386:x64-32",
    .dynamic_linker = "/libx32/ld-linux-x32.so.2",
    .relocs = &x32_relocs,
};
