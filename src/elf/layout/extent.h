// The room that a sequence of aligned sections takes, wherever it starts.
//
// Aligning and adding, any number of times, always comes to end = align_up(start + lead, alignment) + tail.
// So sequences are measured once, in parallel, and joined; a pass of layout never walks their members.
#pragma once

#include "base/bytes.h"

// Sizes stick at this value instead of wrapping, and a section that reaches it is refused.
#define EXTENT_LIMIT_LOG2 60
#define EXTENT_LIMIT ((uint64_t)1 << EXTENT_LIMIT_LOG2)

// A zeroed one is the empty sequence.
typedef struct {
    uint64_t lead, tail;
    uint8_t alignment_log2;
} Extent;

static inline uint64_t alignment_from_log2(unsigned log2)
{
    return (uint64_t)1 << min_u64(log2, EXTENT_LIMIT_LOG2);
}

static inline void extent_add(Extent *extent, uint8_t alignment_log2, uint64_t size)
{
    if (UNLIKELY(alignment_log2 > extent->alignment_log2)) {
        uint64_t before = align_up(extent->tail, alignment_from_log2(extent->alignment_log2));
        *extent = (Extent){min_u64(extent->lead + before, EXTENT_LIMIT), 0, alignment_log2};
    }
    uint64_t start = align_up(extent->tail, alignment_from_log2(alignment_log2));
    extent->tail = min_u64(start + min_u64(size, EXTENT_LIMIT), EXTENT_LIMIT);
}

static inline void extent_join(Extent *extent, Extent next)
{
    extent_add(extent, 0, next.lead);
    extent_add(extent, next.alignment_log2, next.tail);
}

static inline uint64_t extent_end(Extent extent, uint64_t start)
{
    return align_up(start + extent.lead, alignment_from_log2(extent.alignment_log2)) + extent.tail;
}
