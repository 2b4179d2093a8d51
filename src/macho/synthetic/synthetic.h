// The sections that the linker makes.
#pragma once

#include "macho/link.h"
#include "macho/linkedit/fixups.h"

// Before the scan: those of -sectcreate, -add_empty_section and -init, and one __objc_imageinfo for all the
// objects'.
bool macho_add_given_sections(MachoLink *link);

// A section whose atoms each stand for a symbol, as the indirect symbol table says.
typedef struct {
    MachoSection *section; // null if there are no symbols
    MachoSymbolList symbols;
} IndirectSection;

enum { TABLE_STUBS, TABLE_GOT, TABLE_AUTH_GOT, TABLE_LAZY_POINTERS, TABLE_COUNT };

typedef struct MachoTables {
    IndirectSection sections[TABLE_COUNT];
    uint8_t *helper_code; // with room for a helper for each lazy pointer
} MachoTables;

// After the scan: GOT slots, stubs, and what binds stubs lazily.
void macho_add_tables(MachoLink *link);
// After layout: makes the stream of lazy binds, and completes the helpers that point into it.
Bytes macho_encode_lazy_binds(const MachoLink *link, Arena *arena, const FixupTable *table);
