// The list of architectures.
#include "elf/arch/targets.h"

static const Target *const targets[] = {
    &target_x86_64, &target_i386,        &target_aarch64, &target_arm,     &target_riscv64, &target_riscv32,
    &target_s390x,  &target_loongarch64, &target_ppc64le, &target_ppc64be, &target_m68k,    &target_x32};

// Other values of -m, which choose only a default search path or script in GNU ld.
static const struct {
    char name[20], emulation[20];
} aliases[] = {
    {"aarch64elf", "aarch64linux"},       {"armelf", "armelf_linux_eabi"},
    {"elf64lriscv_lp64", "elf64lriscv"},  {"elf64lriscv_lp64f", "elf64lriscv"},
    {"elf32lriscv_ilp32", "elf32lriscv"}, {"elf32lriscv_ilp32f", "elf32lriscv"},
};

const Target *target_at(size_t index)
{
    return index < COUNT_OF(targets) ? targets[index] : NULL;
}

static const Target *target_by_text(size_t field_offset, const char *text)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (same_text(*(const char *const *)(const void *)((const char *)targets[i] + field_offset), text))
            return targets[i];
    return NULL;
}

const Target *target_by_emulation(const char *emulation)
{
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (same_text(aliases[i].name, emulation))
            emulation = aliases[i].emulation;
    return target_by_text(offsetof(Target, emulation), emulation);
}

const Target *target_by_format_name(const char *name)
{
    return target_by_text(offsetof(Target, format_name), name);
}

const Target *target_by_architecture(const char *architecture)
{
    return target_by_text(offsetof(Target, architecture), architecture);
}

// A variant may follow, as in riscv:rv32 or armv7. On x86 it names another architecture.
bool is_architecture_of(const Target *target, const char *name)
{
    if (target->machine == EM_386 || target->machine == EM_X86_64)
        return same_text(name, target->architecture);
    return strncmp(name, target->architecture, strcspn(target->architecture, ":")) == 0;
}

const Target *target_by_machine(uint16_t machine, ElfForm form)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const Target *target = targets[i];
        if (target->machine == machine && target->form.is_64 == form.is_64 &&
            target->form.big_endian == form.big_endian)
            return target;
    }
    return NULL;
}

uint64_t thread_pointer_before_header(const Link *link)
{
    return link->tls_address - align_up(2 * (uint64_t)elf_word_size(link->form), link->tls_alignment);
}

uint64_t thread_pointer_at_block(const Link *link)
{
    return link->tls_address;
}

uint64_t thread_pointer_within_block(const Link *link)
{
    return link->tls_address + 0x7000;
}

uint64_t thread_pointer_after_block(const Link *link)
{
    return align_up(link->tls_address + link->tls_size, link->tls_alignment);
}
