// What each word of the GOT holds, and what the loader must do to it.
#pragma once

#include "elf/synthetic/slots.h"

// Where a relocation of the GOT goes. IRELATIVE ones go last of all, since resolvers may use the rest.
typedef enum {
    GOT_RELOCS_RELATIVE,
    GOT_RELOCS_PACKED, // relative, but in .relr.dyn
    GOT_RELOCS_SYMBOLIC,
    GOT_RELOCS_OWN_IFUNC, // symbolic, but the lookup may run a resolver in this output
    GOT_RELOCS_LAZY,
    GOT_RELOCS_IFUNC,
    GOT_RELOCS_GROUPS
} GotRelocGroup;

typedef struct {
    SyntheticKind section;
    uint64_t offset;
    uint64_t value; // the contents, and the addend of any relocation
    uint32_t type;  // of its relocation; 0 for none
    SymbolId symbol;
    bool names_own_ifunc;
    uint64_t branch;     // for a lazy slot under -z mark-plt: the address of the jump through it
    GotRelocGroup group; // set for a visitor
} GotWord;

// After layout: calls `visitor` for each word, and for each copy, in the order of their relocations.
void visit_got_words(const Link *link, void (*visitor)(void *context, const GotWord *word), void *context);

// Works before layout too.
void count_got_relocs(const Link *link, uint64_t counts[GOT_RELOCS_GROUPS]);
void write_got_relocs(const Link *link, GotRelocGroup group, uint8_t *to);

// Writes the GOT's words of .relr.dyn and returns their number. With a null `to` it works before layout.
uint64_t pack_got_relocs(const Link *link, Arena *arena, uint8_t *to);

// Writes .got or .got.plt.
void write_got(const Link *link, SyntheticKind kind, uint8_t *to);
