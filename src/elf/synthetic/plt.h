// The PLT.
//
// .plt holds a header and the lazy entries. With landing pads each lazy entry is split: calls go to a jump
// in .plt.sec, and .plt keeps only the way into the loader. .plt.got holds jumps that are never lazy.
#pragma once

#include "elf/synthetic/slots.h"

typedef struct {
    uint8_t *code;
    uint64_t address;
    uint64_t slot;   // the address of the word that it jumps through
    uint64_t header; // the address of the PLT's header
    uint32_t index;  // of its relocation
} PltStub;

// The writers return false if a target is out of reach.
struct PltHooks {
    uint8_t header_size, entry_size;
    uint8_t long_entry_size; // optional: of those after the first `short_entry_count`
    uint16_t short_entry_count;
    uint8_t jump_size, jump_size_with_landing_pad;
    uint8_t unaided_jump_size; // a multiple of both
    uint8_t lazy_offset;       // where an entry without a landing pad goes on while its slot is unresolved
    bool lazy_slots_lead_to_header;
    bool is_always_split; // as if there were landing pads
    bool (*write_header)(const Link *link, const PltStub *stub);
    bool (*write_lazy_entry)(const Link *link, const PltStub *stub);
    bool (*write_jump)(const Link *link, const PltStub *stub);
    // For a target with pic_plt_needs_register: a jump that any caller can use, to be an IFUNC's address.
    bool (*write_unaided_jump)(const Link *link, const PltStub *stub);
    const PltHooks *retpoline; // for -z retpolineplt; null if the target has none
};

// How many positions in .plt.got the symbol's entry takes.
uint32_t plt_jump_positions(const Link *link, const Slots *slots);
void size_plt(Link *link);

// Where calls to the symbol go.
uint64_t plt_entry_address(const Link *link, const Slots *slots);
// What a lazy slot holds at first.
uint64_t plt_lazy_address(const Link *link, const Slots *slots);
// The section that holds its entry.
SyntheticKind plt_section_of(const Link *link, const Slots *slots);

// Under -z mark-plt, dynamic tags describe the lazy entries, and each one's relocation says where its jump
// is.
static inline bool plt_is_marked(const Link *link)
{
    return link->options->mark_plt && link->slots->lazy_count && link->target->machine == EM_X86_64;
}

// That addend, or 0.
static inline uint64_t plt_marked_branch(const Link *link, const Slots *slots)
{
    enum { LANDING_PAD_SIZE = 4 };
    return plt_is_marked(link) ? slots->plt_address + (link->slots->has_landing_pads ? LANDING_PAD_SIZE : 0)
                               : 0;
}

// Before any slot is given out: applies -z retpolineplt and -z ibtplt.
void choose_plt(Link *link);

// Writes .plt, .plt.sec or .plt.got.
void write_plt(const Link *link, Worker *worker, SyntheticKind kind, uint8_t *to);
