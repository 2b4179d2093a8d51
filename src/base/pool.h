// The thread pool. Until pool_start() is called, everything runs on the caller's thread.
#pragma once

#include "base/runtime.h"

typedef void (*Task)(void *context, Worker *worker, uint32_t index);

// Starts up to `threads - 1` helpers; as many as the system grants. Only the first call counts.
// If the runtime's host has a pool of its own, the helpers run on that.
void pool_start(Worker *worker, uint32_t threads);
void pool_stop(Runtime *runtime);

// Calls `task` for each index below `count`, handing indices out in rising order, and returns when
// all are done. Only worker 0 may call it, and not from inside a task. `name` labels the trace.
void parallel_for(Worker *worker, const char *name, uint32_t count, Task task, void *context);

// Lets a task that waits for other workers give way to them.
void pool_pause(uint32_t times_waited);
