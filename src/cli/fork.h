// --fork: the caller need not wait while the kernel takes a large link's memory apart. A child does the
// link and reports its status down a pipe, and the parent exits with that at once.
#pragma once

#include "cli/jobserver.h"
#include "options/options.h"

#include <sys/types.h>

// A zeroed one has not forked.
typedef struct {
    bool in_child;
    pid_t child; // in the parent
    int pipe_end;
} Fork;

bool fork_suits(const Options *options);
// Returns in both processes, or in the only one if the system refuses. No other thread may exist.
void fork_start(Fork *split);
// In the parent: the status to exit with.
int fork_wait(const Fork *split, Jobserver *jobserver);
// In the child: has the parent give its tokens back now.
void fork_release_tokens(const Fork *split);
// In the child: closes every descriptor, so that whoever reads them sees the end, and then reports.
void fork_report(const Fork *split, int status);
