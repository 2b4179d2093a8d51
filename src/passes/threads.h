// When a link of any format starts its threads. A small one is faster without.
#pragma once

#include "base/runtime.h"

// How many threads it would pay to have for opening this many files. One takes some microseconds, and
// starting a thread about a hundred.
static inline uint64_t threads_for_paths(uint64_t count)
{
    return count >= 96 ? MAX_WORKERS : 1;
}

// The same for linking this much input. Below this share, a further thread costs more than it saves.
static inline uint64_t threads_for_bytes(uint64_t size)
{
    return size / (3 * MIB / 2);
}

// Starts as many as the host grants, unless it has been asked before or one is enough. `asked` is from
// --threads, or 0. Returns whether the host was asked. Worker 0.
bool start_useful_threads(Worker *worker, uint32_t asked, uint64_t useful,
                          uint32_t (*threads_wanted)(void *context, uint32_t useful), void *context);
