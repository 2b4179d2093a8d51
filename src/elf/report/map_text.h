// The state of an ELF link map, and the lines that several of its parts print.
#pragma once

#include "diagnose/map_text.h"
#include "elf/link.h"

typedef struct {
    Link *link;
    const char **file_names; // by FileId
    Printer out;             // worker 0's
    bool has_stand_ins;      // PLT entries and copies have addresses
} LinkMap;

static inline const Link *link_of(const Printer *out)
{
    return out->context;
}

void put_section_line(Printer *out, const InputSection *section, uint64_t address, uint64_t size);
// Demangled, unless --no-demangle.
const char *map_symbol_name(const Link *link, Arena *arena, SymbolId id);
