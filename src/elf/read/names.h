// Names for ELF's numbers. Each gives null for a number that it does not know.
#pragma once

#include "elf/format.h"

// As the name of a target starts.
const char *elf_architecture_name(uint16_t machine, ElfForm form);
const char *elf_section_type_name(uint16_t machine, uint32_t type);
const char *elf_segment_type_name(uint32_t type);
const char *elf_relocation_name(uint16_t machine, ElfForm form, uint32_t type);
