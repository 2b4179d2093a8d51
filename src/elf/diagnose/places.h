// Places in the inputs, for diagnostics. Any thread.
#pragma once

#include "elf/link.h"

InputPlace place_in_section(const Link *link, Arena *arena, const InputSection *section, uint64_t offset);
// Where the file defines its symbol at `index`.
InputPlace place_of_definition(const Link *link, Arena *arena, const InputFile *file, uint32_t index);
