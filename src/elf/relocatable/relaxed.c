#include "elf/relocatable/kept.h"

uint32_t describe_relaxation(const Link *link, const RelocRun *run, uint32_t position, ElfReloc *records)
{
    (void)link;
    records[0] = run->relocs[position];
    return 1;
}
