// Parallel traversal of a graph, as for garbage collection.
//
// A task follows edges depth-first from its seed until it has spent a budget. What it leaves is shared
// out in the next round, so no thread ever waits on a lock and no path is followed by recursion.
#pragma once

#include "base/runtime.h"

// One worker's nodes that are marked but not yet visited.
typedef struct {
    _Alignas(64) VEC(void *) nodes;
} Worklist;

typedef struct {
    uint32_t seed_count;
    void (*seed)(void *context, Worker *worker, uint32_t index);
    // Visits a batch, so that it can prefetch.
    void (*visit)(void *context, Worker *worker, void *const *nodes, uint32_t count);
    void *context;
    Worklist *lists; // by worker index; the two callbacks push onto their own worker's
} Traversal;

void traverse(Worker *worker, const char *name, const Traversal *traversal);
