// Incremental links for formats that are never patched: the outputs are kept if nothing changed, and
// otherwise the link is made in full.
//
// The link need not say what it depends on. While it runs, the runtime lists every path that file_open() or
// file_probe() is asked about, found or not, and every file that output_commit() or file_write_text() makes.
// So it must learn about files through these alone, or call forbid_reuse().
#pragma once

#include "base/file.h"

typedef enum { RELINK_LINKED_IN_FULL, RELINK_REUSED, RELINK_PATCHED } RelinkKind;

typedef struct RelinkOutcome {
    RelinkKind kind;
    const char *reason;     // for a full link
    uint64_t bytes_written; // by a patch
} RelinkOutcome;

typedef struct {
    const char *output;
    // The command line with response files expanded, and whatever the link takes from the environment.
    TextList words;
    bool only_prepares; // --incremental=prepare
    bool explains;      // --incremental-explain
    bool uses_times;    // the output may hold the inputs' modification times
    bool (*link_in_full)(Worker *worker, void *context);
    void *context;
} ReuseRequest;

// Worker 0. The state is OUTPUT.veld.
bool link_unless_unchanged(Worker *worker, const ReuseRequest *request, RelinkOutcome *outcome);

// For a link that depends on more than files, as with LTO. It does no harm in one that is not incremental.
static inline void forbid_reuse(Worker *worker, const char *reason)
{
    worker->runtime->reuse_obstacle = reason;
}

// The note for --incremental-explain. `lines` is null, or has ">>> " lines, each after a newline.
void explain_relink(Worker *worker, const char *output, const RelinkOutcome *outcome, const char *lines);
