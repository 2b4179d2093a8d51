// The options that order input sections. Each section gets a rank, by which layout sorts the members of
// each of the script's rules: first those that a list or a profile names, then the rest as they come, then
// those that are shuffled.
#pragma once

#include "elf/optimize/numbers.h"

#define UNRANKED ((uint32_t)1 << 31)

struct Ranking {
    SectionNumbers numbers;
    uint32_t *ranks; // by number; 0 stands for UNRANKED
};

// After folding and before layout. Sets link->ranking if any option asks for an order.
bool rank_sections(Link *link);

static inline uint32_t section_rank(const Link *link, const InputSection *section)
{
    uint32_t rank = section->kind == SECTION_SYNTHETIC
                        ? 0
                        : link->ranking->ranks[section_number(link, link->ranking->numbers, section)];
    return rank ? rank : UNRANKED;
}
