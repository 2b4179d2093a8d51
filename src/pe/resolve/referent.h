// What a relocation's symbol stands for.
#pragma once

#include "pe/arch/target.h"
#include "pe/input/object.h"

// The address of what is not in the image.
#define PE_NO_ADDRESS 0xdeadc0de0badf00dULL

static inline bool pe_is_placed(const PeSection *section)
{
    return section && (RELAXED(section->state) & (PE_SECTION_LIVE | PE_SECTION_FOLDED));
}

static inline uint64_t pe_address_in(const PeLink *link, const PeSection *section, uint64_t offset)
{
    return pe_is_placed(section) ? link->image.base + section->rva + offset : PE_NO_ADDRESS;
}

static inline bool pe_reloc_is_sound(const PeSection *section, const CoffReloc *reloc,
                                     const PeRelocSpec *spec)
{
    return reloc->symbol < section->file->symbol_count &&
           (uint64_t)reloc->offset + spec->size <= section->size;
}

// Null for an absolute symbol, and for one whose section was discarded.
static inline PeSection *pe_section_of(const PeLink *link, const PeFile *file, uint32_t index)
{
    PeSymbolId id = file->globals[index];
    return id ? pe_symbol(link, id)->section : file->sections[pe_section_of_record(file, index)];
}

ALWAYS_INLINE uint64_t pe_address_of(const PeLink *link, const PeFile *file, uint32_t index)
{
    PeSymbolId id = file->globals[index];
    if (id)
        return link->addresses[id];
    PeRecord record = pe_record(file, index);
    if (LIKELY((uint32_t)record.section <= file->section_count))
        return pe_address_in(link, file->sections[record.section], record.value);
    return record.section == COFF_ABSOLUTE ? record.value : PE_NO_ADDRESS;
}
