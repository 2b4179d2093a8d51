// The ELF file as a whole: its headers, and the tables that follow the sections that layout placed.
#pragma once

#include "elf/write/parts.h"

// Appends .symtab, .strtab and .shstrtab to link->outputs, lists every part, and returns the file's size.
uint64_t plan_elf_image(Link *link, PartList *parts);

// Adds a section that is not loaded, after all the others. Before its parts are added.
OutputSection *append_output_section(Link *link, const char *name, uint32_t type, uint64_t size,
                                     uint64_t alignment, uint64_t entry_size);

// Whether the section can move in the file, since no segment covers or follows it.
bool lies_after_segments(const Link *link, const OutputSection *output);
// Lays those sections end to end again, after some have changed in size or left.
void repack_unloaded_sections(Link *link);

// Warns if there is none.
uint64_t entry_address(Link *link);
