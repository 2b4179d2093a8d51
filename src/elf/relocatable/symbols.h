// Global symbols in relocatable output.
#pragma once

#include "elf/synthetic/symbol_table.h"

// After the scan: marks the symbols that go into .symtab, so that the tally lists them all as globals.
void choose_object_symbols(Link *link);

// Takes the place of describe_owned_symbol().
OutputSymbol describe_object_symbol(const Link *link, const InputFile *file, const OwnedSymbol *owned);
