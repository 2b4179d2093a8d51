// Messages about symbols and relocations, and the places that they name. Worker 0, unless noted.
#pragma once

#include "pe/select/scan.h"

// Any thread.
InputPlace pe_place(Arena *arena, const PeSection *section, uint64_t offset);
InputPlace pe_place_of_record(PeLink *link, PeFile *file, uint32_t index);

// The references are in the order of the inputs.
void pe_report_undefined(PeLink *link, const PeReferences *references);
// Each definition is a file's symbol record.
void pe_report_duplicate(PeLink *link, PeFile *first, uint32_t first_index, PeFile *second,
                         uint32_t second_index, const char *name);

// An error that reads "relocation TYPE against SYMBOL PROBLEM", with its place. Any thread.
void pe_report_reloc(const PeLink *link, Worker *worker, const PeSection *section, const CoffReloc *reloc,
                     const char *problem) COLD;
