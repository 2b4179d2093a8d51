// What a link keeps for its architecture, and the steps that the core takes on its behalf.
#pragma once

#include "elf/arch/attributes.h"
#include "elf/reloc/referent.h"
#include "elf/synthetic/slots.h"

typedef struct Thunks Thunks;
typedef struct Shrinker Shrinker;

struct Machine {
    uint32_t elf_flags;
    Attributes attributes;
    uint32_t round; // of Target.adjust_layout, from 0
    Thunks *thunks;
    Shrinker *shrinker;
    void *own; // the architecture says what
};

// After the scan: merges the inputs' ELF flags and attributes, and refuses those that do not go together.
void machine_prepare(Link *link);

// For Target.adjust_layout: gives every symbol the address that the present layout implies.
void estimate_symbol_addresses(Link *link);
// The section that defines a file's symbol, local or global, or null.
const InputSection *referent_section(const Link *link, const InputFile *file, uint32_t index);
// False for a symbol in a merged section, whose address is known only after layout.
bool has_estimate(const Link *link, const InputFile *file, uint32_t index);

// Where a call goes: to the PLT entry if there is one. False for an undefined weak symbol.
ALWAYS_INLINE bool call_destination(const Link *link, Referent referent, int64_t addend,
                                    uint64_t *destination)
{
    bool uses_plt = referent.flags & NEEDS_PLT;
    *destination = (uses_plt ? link->slots->symbols.items[referent.slots].plt_address : referent.address) +
                   (uint64_t)addend;
    return referent.flags & (NEEDS_PLT | IS_DEFINED);
}

// A new section like a synthetic one, for layout_open_rule(). It is as yet in no list.
InputSection *new_made_section(Link *link, SyntheticKind kind, const InputSection *neighbour);

// An object that objcopy made from data has none, and no flags, and suits any ABI.
bool file_has_code(const InputFile *file);
// Reports that two files disagree on `what`.
void report_incompatible(Link *link, const InputFile *file, const InputFile *other, const char *what);

// Whether a lazy PLT entry is for a function that keeps more registers than usual, which the loader
// must then bind at once.
bool has_variant_call(const Link *link);
