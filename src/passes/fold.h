// Identical code folding, for any format: finds the nodes of a graph that could stand for each other.
//
// Two nodes are equal if they have the same contents and description, and refer to equal nodes in the same
// order. The answer is the largest such relation, so functions that call each other fold too. Bytes are
// always compared, never only hashes, and the answer does not depend on the threads.
//
// Most nodes are unique, so each step looks more closely at fewer of them: outlines, then contents, then
// descriptions. What is left is split by Hopcroft's method, which takes O(references * log nodes) steps
// even on a long chain of calls.
#pragma once

#include "base/runtime.h"

// What one node says about itself.
typedef struct {
    _Alignas(64) Arena *arena;
    VEC(uint64_t) words;
    IndexList references;
    const uint32_t *contenders; // by node: 1 + its place among the nodes that may have an equal, or 0
} FoldDescription;

typedef struct {
    uint32_t node_count;
    // By node: a hash of whatever equal nodes share that costs nothing to read, such as their size.
    // 0 for a node that must not fold.
    const uint32_t *outlines;
    // These are called from any thread. Contents are shorter than 4 GiB.
    Bytes (*contents)(void *context, uint32_t node);
    void (*describe)(void *context, Worker *worker, uint32_t node, FoldDescription *description);
    void *context;
} FoldGraph;

static inline void fold_add_word(FoldDescription *description, uint64_t word)
{
    VEC_PUSH(description->arena, &description->words, word);
}

void fold_add_bytes(FoldDescription *description, Bytes bytes);

// Adds one word.
static inline void fold_add_reference(FoldDescription *description, uint32_t node)
{
    uint32_t contender = description->contenders[node];
    fold_add_word(description, contender ? UINT64_MAX : node);
    if (contender)
        VEC_PUSH(description->arena, &description->references, contender - 1);
}

typedef struct {
    uint32_t node, survivor; // the survivor is the lowest of the equal nodes
} Fold;

typedef VEC(Fold) FoldList;

// Every node that has a lower equal, by rising node.
FoldList fold_graph(Worker *worker, const FoldGraph *graph);
