// Rules about a stored symbol that the link that saves it and the relink that updates it must share.
#pragma once

#include "elf/relink/state.h"
#include "elf/synthetic/slots.h"

// The facts that come from objects. The others never change between full links.
#define OBJECT_FACTS (FACT_STRONG_REFERENCE | FACT_IN_OBJECT | FACT_PROTECTED | FACT_HIDDEN)
#define STORED_FACTS                                                                                         \
    (OBJECT_FACTS | FACT_IN_LIBRARY | FACT_LIBRARY_NEEDS | FACT_HAS_WARNING | FACT_BOUNDS_SECTION)

// The marks that a mention by a linked file that is not lazy gives.
static inline uint8_t eager_marks(uint32_t mention_flags)
{
    return (mention_flags & MENTION_NEEDS ? MARK_IS_EAGERLY_NEEDED : 0) |
           (mention_flags & MENTION_STRENGTH ? MARK_IS_EAGERLY_DEFINED : 0);
}

// Whether it makes an --as-needed library needed. `flags` are its binding's.
static inline bool uses_library(const Link *link, uint32_t facts, uint32_t flags)
{
    return (flags & IS_IMPORTED) && (flags & WAS_REACHED || !link->options->gc_sections) &&
           ((facts & FACT_STRONG_REFERENCE) || (flags & (NEEDS_COPY | NEEDS_CANONICAL_PLT)));
}

// The GOT words that a symbol's needs take, in the order of StoredSlots.
typedef struct {
    uint32_t need, words;
    size_t in_slots, in_stored;
} GotNeed;

#define GOT_NEED(need, words, field) {need, words, offsetof(Slots, field), offsetof(StoredSlots, field)}
#define GOT_NEEDS                                                                                            \
    {GOT_NEED(NEEDS_GOT, 1, got), GOT_NEED(NEEDS_TLS_OFFSET, 1, tls_offset),                                 \
     GOT_NEED(NEEDS_TLS_PAIR, 2, tls_pair), GOT_NEED(NEEDS_TLS_DESCRIPTOR, 2, tls_descriptor)}

static inline uint32_t *got_position(void *record, size_t offset)
{
    return (uint32_t *)(void *)((uint8_t *)record + offset);
}
