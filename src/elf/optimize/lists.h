// The text files that list symbols or sections for ordering, and finding the symbols that they name.
#pragma once

#include "base/lines.h"
#include "base/name_map.h"
#include "elf/link.h"

// It reports its own failure. `option` names the file's purpose in messages.
bool read_list_text(Link *link, const char *option, const char *path, Bytes *text);

typedef struct {
    const char *name;
    uint32_t index;       // in NamedSymbols.list
    uint32_t line;        // where it is first named
    SectionList sections; // in the output, of the global and then of any locals that have this name
    const char *obstacle; // why a symbol of this name has no such section; null if none was found at all
} NamedSymbol;

typedef struct {
    VEC(NamedSymbol *) list;
    NameMap by_name;
} NamedSymbols;

// Returns the record for a name, which is new only the first time.
NamedSymbol *name_symbol(Arena *arena, NamedSymbols *symbols, const char *name, uint32_t line);
// Fills in `sections`, and warns of the names that get none.
void find_named_symbols(Link *link, NamedSymbols *symbols, const char *path);

// What is ordered for a symbol in `section`: a function's code, not its descriptor. Either may be null.
InputSection *section_to_order(const Link *link, InputSection *section, const ElfSymbol *symbol);
