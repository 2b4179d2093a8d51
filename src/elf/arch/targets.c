// The list of architectures.
#include "elf/arch/targets.h"

static const Target *const targets[] = {&target_x86_64, &target_i386};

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

uint64_t thread_pointer_after_block(const Link *link)
{
    return align_up(link->tls_address + link->tls_size, link->tls_alignment);
}
