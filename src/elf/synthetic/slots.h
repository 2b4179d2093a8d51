// The GOT, the PLT and copied data: the slots that symbols get because of how they are referred to.
// Slots are given out in file order, so that the output does not depend on threads.
#pragma once

#include "elf/reloc/reloc.h"

typedef enum {
    PLT_NONE,
    PLT_LAZY,     // in .plt, through a slot of .got.plt
    PLT_INDIRECT, // in .plt.got, through the symbol's GOT entry
    PLT_IFUNC,    // in .plt.got, through a slot of .got.plt that gets its resolver's answer
} PltKind;

typedef struct {
    Binding *binding;
    const InputFile *file; // with `index`, the symbol table entry that it is for
    uint32_t index;
    SymbolId id; // 0 for a local symbol
    // Positions in .got, for those that the binding's flags ask for.
    uint32_t got, tls_offset, negated_tls_offset, tls_pair, tls_descriptor;
    PltKind plt_kind;
    uint32_t plt;     // position among the lazy entries, or else in .plt.got
    uint32_t got_plt; // position in .got.plt
    SyntheticKind copy_section;
    bool is_first_alias; // it carries the copy relocation for every name at its address
    uint64_t copy_offset;
    // After layout.
    uint64_t plt_address;
    uint64_t resolver; // of an IFUNC
} Slots;

struct SlotTable {
    VEC(Slots) symbols; // the first is a placeholder
    uint32_t got_count, got_plt_count, lazy_count, jump_count;
    uint32_t tls_module;   // position in .got of the local-dynamic pair
    bool has_landing_pads; // indirect branches must land on a marker, as under IBT
    bool uses_static_tls;
    _Atomic bool relaxed_too_far; // see GotRelaxation
    // After layout.
    uint64_t got_address, got_base, thread_pointer;
    uint64_t got_pointer; // see got_origin()
    unsigned word_size;
};

static inline uint64_t got_entry_address(const Link *link, uint32_t position)
{
    return link->slots->got_address + (uint64_t)position * link->slots->word_size;
}

// The address of _GLOBAL_OFFSET_TABLE_.
static inline uint64_t got_origin(const Link *link)
{
    const GotShape *shape = &link->target->got;
    return shape->counts_from_got ? link->slots->got_pointer : link->slots->got_base;
}

// What a relocation at `place` with this RelocBase counts from.
ALWAYS_INLINE uint64_t reloc_origin(const Link *link, unsigned base, uint64_t place)
{
    return base == BASE_PLACE      ? place
           : base == BASE_PAGE     ? align_down(place, 4 * KIB)
           : base == BASE_GOT      ? got_origin(link)
           : base == BASE_WORD     ? align_down(place, 4)
           : base == BASE_GOT_PAGE ? align_down(got_origin(link), 4 * KIB)
                                   : 0;
}

// What offsets within this module's thread-local block count from.
static inline uint64_t module_origin(const Link *link)
{
    return link->tls_address + link->target->module_offset_bias;
}

// copies.c
// Before the tally: finds the other names of the data that is copied, which must all move with it.
bool plan_copies(Link *link);
uint64_t copy_alignment(const InputFile *library, const ElfSymbol *entry);
// For assign_slots(): gives room to one library's copies, whose slots are the last from `first_slots` on.
void assign_copies(Link *link, uint32_t first_slots);

// slots.c
// After the tally: gives out the slots and sizes their sections.
void assign_slots(Link *link);

// After layout, and before any file's symbols get addresses.
void place_slot_tables(Link *link);
// Once a file's symbols have their addresses: moves those that a copy or a PLT entry stands in for.
void place_file_slots(const Link *link, const InputFile *file);
