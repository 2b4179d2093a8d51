// Identical code folding (--icf). A folded section is left out, and its symbols name its survivor.
#pragma once

#include "elf/link.h"

// After merging, and before unwind records are trimmed.
bool fold_sections(Link *link);

// After layout: gives each folded section its survivor's place, so that section_address() works for it.
void place_folded_sections(const Link *link);

// The section that stands for this one in the output: itself, unless it is folded.
InputSection *surviving_section(const Link *link, InputSection *section);
