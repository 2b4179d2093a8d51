// The state of resolving. Outside this folder it is only read: by LTO, by -r and for messages.
//
// Whoever defines a name raises its symbol's claim, an atomic maximum, so claims may come in any order. From
// the top a claim holds a strength, and then what breaks ties: for an object a rank and the complement of the
// file's number, and for a dylib the complements of its place among the inputs and of the export's index.
#pragma once

#include "macho/input/inputs.h"

typedef enum {
    STRENGTH_NONE,
    STRENGTH_INDIRECT_DYLIB, // a public library that another re-exports is searched after all that are named
    STRENGTH_WEAK_DYLIB,     // and the search goes on past a weak definition
    STRENGTH_DYLIB,
    STRENGTH_COMMON,
    STRENGTH_WEAK,
    STRENGTH_STRONG,
    STRENGTH_ALIAS, // -alias
} Strength;

#define PLACE_MASK 0xfffffU

static inline uint64_t make_claim(Strength strength, uint32_t rank, uint32_t index)
{
    return (uint64_t)strength << 60 | (uint64_t)rank << 32 | (uint32_t)~index;
}

static inline Strength claim_strength(uint64_t claim)
{
    return (Strength)(claim >> 60);
}

// A file's number, or an export's index.
static inline uint32_t claim_index(uint64_t claim)
{
    return ~(uint32_t)claim;
}

static inline const MachoInput *claiming_dylib(const MachoLink *link, uint64_t claim)
{
    return link->inputs->list.items[~(claim >> 32) & PLACE_MASK];
}

// A symbol of one file.
typedef struct {
    MachoFile *file;
    uint32_t index;
} FileSymbol;

typedef VEC(FileSymbol) FileSymbolList;

typedef struct {
    uint32_t alias, target; // symbols' numbers
    bool is_private;
} Alias;

typedef struct {
    _Alignas(64) VEC(MachoFile *) wanted;
    FileSymbolList indirect, commons, duplicates;
    Scratch scratch;
} ResolverWorker;

typedef struct MachoResolver {
    ResolverWorker *workers;
    IndexList requested; // the symbols that options or the linker itself refer to
    VEC(Alias) aliases;
    FileSymbolList duplicates; // the definitions that came second, in input order
    uint32_t offered_inputs;
    _Atomic bool calls_selector_stubs;
} MachoResolver;

// Joins one list of each worker, in input order. `offset` is the list's in ResolverWorker.
FileSymbolList macho_take_file_symbols(MachoLink *link, size_t offset);

// Decides whether a definition is exported, and whether dyld may then replace it. `flags` are set too.
void macho_publish(const MachoLink *link, Worker *worker, MachoSymbol *symbol, uint32_t flags,
                   bool is_private, bool may_be_hidden);

// Gives the symbols that no object defines their meaning, with the help of the three after it.
void macho_define_outside_symbols(MachoLink *link);
void macho_enlist_named_dylibs(MachoLink *link);
// The symbol stays undefined if no dylib has it, and dyld may not search for it.
void macho_import_symbol(MachoLink *link, MachoSymbol *symbol);
void macho_define_aliases(MachoLink *link);
