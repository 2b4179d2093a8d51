// Messages about symbols, and what src/diagnose needs to know of a PE link to improve them. Worker 0.
#pragma once

#include "pe/select/scan.h"

// Any thread.
InputPlace pe_place(Arena *arena, const PeSection *section, uint64_t offset);

// The references are in the order of the inputs.
void pe_report_undefined(PeLink *link, const PeReferences *references);
// Each definition is a file's symbol record.
void pe_report_duplicate(PeLink *link, PeFile *first, uint32_t first_index, PeFile *second,
                         uint32_t second_index, const char *name);

// Once the link has ended, at whatever stage.
void pe_explain(PeLink *link);
