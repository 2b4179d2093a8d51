// What veld_link() and veld_load() share: the caller's options, checked, and a link by veld's own linker.
#pragma once

#include "api/result.h"
#include "elf/host.h"
#include "toolchain/job.h"

// Fills in the job, and sets the runtime up with the caller's callbacks and files in memory.
bool request_accept(Worker *worker, const veld_link_options *options, Job *job);

// Parses the words into the result's options, after the environment's variables.
bool request_parse(Job *job, size_t count, const char *const *words);
// Links by the result's options. `observer` may be null.
bool request_link(Job *job, const LinkObserver *observer);
