// The symbol table of GCC's IR, read without the plugin. It tells whether an archive member is needed
// before the plugin claims it, which cannot be undone.
#pragma once

#include "lto/abi.h"

// The sections that hold such tables have names that start with this.
#define GCC_SYMBOLS_SECTION ".gnu.lto_.symtab"

// Appends one table's symbols, whose names stay in `table`. Returns false if it is damaged.
bool gcc_read_symbols(Arena *arena, Bytes table, IrSymbolList *symbols);
