// Timing for --time and --time-trace. Until trace_start() is called, each hook is one untaken branch.
#pragma once

#include "base/runtime.h"

// One worker's share of one parallel job. Times are in nanoseconds.
typedef struct {
    const char *name;
    uint64_t start, end; // `end` follows the last finished task
    uint64_t longest_task;
} TraceSpan;

void trace_start(Worker *worker);
// Ends the phase before, if any, and starts the one named. Null only ends. Worker 0 only.
void trace_phase(Worker *worker, const char *name);

TraceSpan trace_span_begin(Worker *worker, const char *name);
void trace_task_done(TraceSpan *span);
void trace_span_end(Worker *worker, const TraceSpan *span);

// A table of each phase's wall and CPU time, serial time, longest task, page faults and peak memory.
void trace_write_table(Worker *worker, TextBuffer *out);
// Chrome's trace event format, with one track for the phases and one for each thread.
void trace_write_json(Worker *worker, TextBuffer *out);
