// One object's debug information as it stands before layout, even if the link strips or discards it.
#pragma once

#include "diagnose/explain.h"
#include "elf/link.h"

// The addresses in it tell the file's sections apart by their high bits.
static inline uint64_t address_in_object(const InputFile *file, const InputSection *section, uint64_t offset)
{
    return object_address((uint32_t)(section - file->sections), offset);
}

// A section that cannot be read is left empty. Worker 0.
const DwarfData *read_object_dwarf(Link *link, const InputFile *file);
