#include "pe/arch/target.h"

const PeTarget *pe_target_at(size_t index)
{
    return index == 0 ? &pe_x86_64 : index == 1 ? &pe_i386 : index == 2 ? &pe_arm64 : NULL;
}

const PeTarget *pe_target_by_emulation(const char *emulation)
{
    size_t i = 0;
    while (pe_target_at(i) && !same_text(pe_target_at(i)->emulation, emulation))
        i++;
    return pe_target_at(i);
}

const PeTarget *pe_target_by_machine(uint16_t machine)
{
    size_t i = 0;
    while (pe_target_at(i) && pe_target_at(i)->machine != machine)
        i++;
    return pe_target_at(i);
}
