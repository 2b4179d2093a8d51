// Collecting and scanning are one walk. Following a live section's relocations marks what they reach, and
// finds the imports, the auto-imports and the undefined symbols. Without --gc-sections all are live already.
#pragma once

#include "pe/link.h"

// A relocation that refers to a symbol.
typedef struct {
    const PeSection *section;
    const CoffReloc *reloc;
    PeSymbolId symbol;
} PeReference;

typedef VEC(PeReference) PeReferences;

// Gives the references to auto-imported symbols, in the order of the inputs.
bool pe_scan(PeLink *link, PeReferences *auto_imports);
