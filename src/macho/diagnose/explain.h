// Places in objects for messages, and what is added to messages once the link has ended.
#pragma once

#include "diagnose/report.h"
#include "dwarf/unit.h"
#include "macho/link.h"

static inline NameStyle macho_name_style(const MachoLink *link)
{
    return (NameStyle){link->options->common->demangle, true};
}

InputPlace macho_place(Arena *arena, const Atom *atom, uint32_t offset);
InputPlace macho_place_of_nlist(Arena *arena, const MachoFile *file, const Nlist *entry);

// Reports an error about a relocation: its target's name, and then `problem`.
void macho_reloc_error(const MachoLink *link, Worker *worker, const Atom *atom, const MachoReloc *reloc,
                       const char *problem) COLD;

DwarfData macho_object_dwarf(const MachoFile *file);

void macho_explain(MachoLink *link);
