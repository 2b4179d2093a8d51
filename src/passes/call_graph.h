// Orders functions by a profile of their calls, so that hot code shares pages and cache lines.
//
// Both methods join functions into chains, and then sort the chains by heat per byte.
#pragma once

#include "base/vec.h"

typedef struct {
    uint32_t caller, callee;
    uint64_t count;
} Call;

typedef VEC(Call) CallList;

typedef struct {
    const uint64_t *sizes; // by function
    uint32_t function_count;
    CallList calls; // a pair may occur more than once
} CallGraph;

// Each returns all the functions, in their new order, and rearranges `calls`.

// Call-chain clustering, from Ottoni and Maher, "Optimizing Function Placement for Large-Scale
// Data-Center Applications" (CGO 2017): each function follows its likeliest caller.
uint32_t *order_by_call_chains(Arena *arena, CallGraph *graph);

// Cache-directed sort: always makes the join that gains most, in a model that rewards short calls and
// counts the expected misses in a small cache of pages.
uint32_t *order_by_cache_model(Arena *arena, CallGraph *graph);
