// The link stage: all that lies between a compiler's objects and its finished output.
#pragma once

#include "toolchain/job.h"

// Runs a command line with veld's own linker, and sets job->written if that makes an output.
typedef bool (*OwnLinker)(Job *job, const TextList *words);

bool run_link_stage(Job *job, OwnLinker link_here);
