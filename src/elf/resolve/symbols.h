// Global symbols by name, for options and scripts. Worker 0 only, unless noted.
#pragma once

#include "elf/link.h"

// The symbol of that name, or 0. Any thread, once nothing adds names.
SymbolId symbol_find(const Link *link, const char *name);

// Before resolution: adds the name if it is new, and sets these FACT_ bits on it. With
// FACT_STRONG_REFERENCE an archive member that defines it is extracted.
SymbolId symbol_declare(Link *link, const char *name, uint32_t facts);

// After resolution and before binding: whether PROVIDE would define the name, that is, whether an
// input, option or script mentions it and no object defines it.
bool symbol_wants_provider(const Link *link, SymbolId id);

// After resolution and before binding: takes the name over from any other definition. Calling it
// again for one name gives the same record. The caller fills that in.
LinkerSymbol *symbol_define_by_linker(Link *link, SymbolId id);

// Keeps the symbol's section from being collected. Before collection.
void symbol_keep(Link *link, SymbolId id);

// The LinkerSymbol that defines it, or null.
LinkerSymbol *symbol_linker_record(const Link *link, SymbolId id);

// The file and symbol table entry of its definition by an input; null if there is none. Any thread.
const ElfSymbol *symbol_definition(const Link *link, SymbolId id, const InputFile **file);

typedef struct {
    const InputSection *section; // null for an absolute value
    uint64_t offset;
} SymbolPlace;

// After merging: where an object defines it. False if none does, or its section is not live.
bool symbol_place(const Link *link, SymbolId id, SymbolPlace *place);

// After layout: the address of a place.
static inline uint64_t place_address(const Link *link, SymbolPlace place)
{
    return (place.section ? section_address(link, place.section) : 0) + place.offset;
}

// From -e, or ENTRY, or the default.
const char *entry_symbol_name(const Link *link);
