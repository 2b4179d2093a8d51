// What the ELF linker knows that makes its diagnostics useful. diagnose/explain.h does the rest.
#pragma once

#include "diagnose/explain.h"
#include "elf/link.h"

// Values of Diagnostic.code that are acted on here.
#define CODE_NEEDS_PIC "needs-pic"
#define CODE_TEXT_RELOCATION "text-relocation"

// The link may have stopped at any stage. Worker 0.
void explain_link(Link *link);
Explainer elf_explainer(Link *link);
Spot spot_in_section(const Link *link, const InputSection *section, uint64_t offset);

// For the files of this folder: each fills in its calls.
void explain_near_misses(Explainer *explainer);
void explain_libraries(Explainer *explainer);
