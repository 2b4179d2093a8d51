// One object's debug information as it stands before layout, even if the link strips or discards it.
#pragma once

#include "dwarf/unit.h"
#include "elf/link.h"

// The addresses in it tell the file's sections apart by their high bits.
static inline uint64_t object_address(const InputFile *file, const InputSection *section, uint64_t offset)
{
    return ((uint64_t)(section - file->sections + 1) << 36) + offset;
}

// A section that cannot be read is left empty. Worker 0.
const DwarfData *read_object_dwarf(Link *link, const InputFile *file);
