// Diagnostics. Workers buffer them, and they come out sorted by checkpoint and then by `order`, so
// they read the same however the link was scheduled. `order` is a position in the input: see
// DIAG_ORDER. Further lines of a message start with ">>> ".
#pragma once

#include "base/runtime.h"

#define DIAG_ORDER(file, item) ((uint64_t)(file) << 32 | (uint32_t)(item))

// Returns false, so that a caller can `return diag_error(...)`.
bool diag_error(Worker *worker, uint64_t order, const char *format, ...) PRINTF_LIKE(3, 4) COLD;
void diag_warning(Worker *worker, uint64_t order, const char *format, ...) PRINTF_LIKE(3, 4) COLD;
void diag_note(Worker *worker, uint64_t order, const char *format, ...) PRINTF_LIKE(3, 4) COLD;
void diag_add(Worker *worker, Severity severity, uint64_t order, const char *text) COLD;

// Ends a stage, on worker 0. Returns whether the link is still free of errors.
bool diag_checkpoint(Worker *worker);

// Everything reported so far, in order.
DiagnosticList diag_collect(Runtime *runtime);

// The text for an errno value.
const char *describe_errno(Arena *arena, int error);
