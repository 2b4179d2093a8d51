// The jobserver of make or cargo: a pipe with one byte in it for each job that may still start.
#pragma once

#include "base/runtime.h"

// A zeroed one holds no tokens.
typedef struct {
    int descriptor;
    _Atomic uint32_t count;
    char tokens[MAX_WORKERS];
} Jobserver;

// Takes up to `wanted` tokens without waiting, and returns how many it got. With no jobserver in reach,
// returns `wanted`. Call it once, with signals blocked.
uint32_t jobserver_take(Jobserver *jobserver, uint32_t wanted);
// Safe in a signal handler, and to call twice.
void jobserver_give_back(Jobserver *jobserver);
