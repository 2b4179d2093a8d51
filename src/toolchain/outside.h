// Handing a job to another program. The caller's run_tool callback starts it; no shell is involved.
#pragma once

#include "toolchain/system.h"

typedef struct {
    const char *path;
    const char *inner_linker; // for a driver's -fuse-ld; null for its default
} OutsideLinker;

// The name itself if it has a slash, or else the first program of that name in a list of directories such
// as PATH. Null if there is none.
const char *find_tool(Arena *arena, const char *directories, const char *name);
// Like find_tool() on the job's PATH, but reports failure. `what` is "linker" or "archiver".
const char *require_tool(const Job *job, const char *what, const char *name);

// Returns what the callback does.
int run_tool(const Job *job, const char *path, const TextList *words, bool quiet);
// Runs it in earnest, and reports failure.
bool run_tool_for_job(const Job *job, const char *path, const TextList *words);

// The arguments for this kind of linker. If a piece is missing, returns the message for that.
const char *outside_command(const Job *job, const System *system, const OutsideLinker *linker,
                            TextList *words);
