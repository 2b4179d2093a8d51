// Mach-O's symbols have no sizes: each reaches to the next one, or to the end of its atom.
#pragma once

#include "macho/link.h"

typedef struct {
    const MachoSymbol *symbol;
    uint32_t index, size; // `index` is its nlist's
} SizedSymbol;

typedef VEC(SizedSymbol) SizedSymbols;

// The file's own definitions, live or not, without labels, in the order of their addresses in it. Any thread.
SizedSymbols macho_sized_symbols(Arena *arena, const MachoFile *file);
