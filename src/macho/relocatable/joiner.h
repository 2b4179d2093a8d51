// What the files of src/macho/relocatable share.
//
// The next link must cut the sections into the same atoms, and may move each. So every atom starts at a
// symbol, and every relocation names a symbol; only the unwind sections, which describe this object alone,
// use addresses.
#pragma once

#include "macho/relocatable/relocatable.h"

typedef struct {
    MachoSymbol *symbol;
    Nlist entry; // without the name, the section and a defined symbol's value
} ListedSymbol;

typedef VEC(ListedSymbol) ListedSymbols;
typedef VEC(RelocationInfo) RelocationList;

typedef struct {
    MachoLink *link;
    bool splits_at_symbols; // as every input does
    AtomList kept;          // found to be live
    NameMap labels;         // from the bytes of an atom's pointer to a local symbol at its start
    ListedSymbols locals, defined, undefined;
} Joiner;

// After the atoms have their addresses. Gives the symbols their table_index.
bool joiner_list_symbols(Joiner *joiner);
// A local symbol at the start of a live atom that a relocation refers to.
const MachoSymbol *joiner_label(const Joiner *joiner, const Atom *atom);

// Copies a section's atoms to `bytes`, with addends put back, and gives their relocations.
RelocationList joiner_write_section(const Joiner *joiner, const MachoOutput *output, uint8_t *bytes);

bool joiner_write_object(const Joiner *joiner);
