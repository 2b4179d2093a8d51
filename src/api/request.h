// What veld_link() and veld_load() share: the caller's options, checked, and a link by veld's own linker.
#pragma once

#include "api/result.h"
#include "elf/host.h"
#include "passes/reuse.h"
#include "toolchain/job.h"

// Fills in the job, and sets the runtime up with the caller's callbacks and files in memory.
bool request_accept(Worker *worker, const veld_link_options *options, Job *job);

// Parses the words into the result's options, after the environment's variables.
bool request_parse(Job *job, size_t count, const char *const *words);
// Links by the result's options. `observer` may be null.
bool request_link(Job *job, const LinkObserver *observer);

// The parts of those two, for the linkers of other formats.
typedef bool (*FormatLinker)(Job *job, const void *context, RelinkOutcome *outcome);
// Sets the result's options from the environment and the job's own fields.
bool request_take_settings(Job *job);
// Calls `linker`, and sees to timing, an output in memory and the outcome of an incremental link.
bool request_run(Job *job, FormatLinker linker, const void *context);
// A linker's `threads_wanted`; the context is the job.
uint32_t request_threads(void *context, uint32_t useful);
