// Diagnostics. Workers buffer them, and they come out sorted by checkpoint and then by `order`, so
// they read the same however the link was scheduled. `order` is a position in the input: see
// DIAG_ORDER. Further lines of a message start with ">>> ", ">>> note: " or ">>> hint: ", and become
// the details of its record.
#pragma once

#include "base/runtime.h"

#define DIAG_ORDER(file, item) ((uint64_t)(file) << 32 | (uint32_t)(item))

// Returns false, so that a caller can `return diag_error(...)`.
bool diag_error(Worker *worker, uint64_t order, const char *format, ...) PRINTF_LIKE(3, 4) COLD;
void diag_warning(Worker *worker, uint64_t order, const char *format, ...) PRINTF_LIKE(3, 4) COLD;
void diag_note(Worker *worker, uint64_t order, const char *format, ...) PRINTF_LIKE(3, 4) COLD;
void diag_add(Worker *worker, Severity severity, uint64_t order, const char *text) COLD;
// Takes a record whole; `stage` is filled in.
void diag_report(Worker *worker, Diagnostic diagnostic) COLD;
// The record for a text in the form above, to add to and then report.
Diagnostic diag_from_text(Arena *arena, Severity severity, uint64_t order, const char *text);

// Ends a stage, on worker 0. Returns whether the link is still free of errors.
bool diag_checkpoint(Worker *worker);

// Moves everything reported so far to worker 0's list, in order, and returns that list. Worker 0.
DiagnosticList *diag_gather(Runtime *runtime);
// The same, with the `text` of each filled in.
DiagnosticList diag_collect(Runtime *runtime);

// The text for an errno value.
const char *describe_errno(Arena *arena, int error);
// Drops what has been reported since that checkpoint, at which there were no errors. Worker 0.
void diag_forget(Runtime *runtime, uint32_t stage);
