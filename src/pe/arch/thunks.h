// ARM64 thunks carry a branch that cannot reach. They follow the section that holds the branch, so even a
// conditional one reaches them. They are only ever added, so the rounds of layout end.
#pragma once

#include "pe/link.h"

// Whether any branch might not reach. Sections must have their addresses.
bool pe_may_need_thunks(PeLink *link);
// Adds thunks for the present addresses. Returns whether there are new ones.
bool pe_add_thunks(PeLink *link);

// The section's size with its thunks.
uint64_t pe_size_with_thunks(const PeLink *link, const PeSection *section);
// The address of the thunk for a branch to a symbol of the section's file, or 0.
uint64_t pe_find_thunk(const PeLink *link, const PeSection *section, uint32_t symbol, int64_t addend);
// `to` is where the section's own bytes start.
void pe_write_thunks(const PeLink *link, const PeSection *section, uint8_t *to);

static inline uint64_t pe_extent(const PeLink *link, const PeSection *section)
{
    return UNLIKELY(section->thunks) ? pe_size_with_thunks(link, section) : section->size;
}
