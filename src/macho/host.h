// The Mach-O linker's entry points, and what they ask of the program that runs them.
#pragma once

#include "macho/options/options.h"
#include "passes/reuse.h"

typedef struct {
    void *context;
    // Called at most once, before any other thread starts and before the output is touched, and only by a
    // link that could keep `useful` threads busy. Returns how many to use.
    uint32_t (*threads_wanted)(void *context, uint32_t useful);
} MachoHost;

// Links for one processor into `options->common->output`. MACHO_NO_ARCH lets the first object decide.
// Run it under runtime_guard(). Diagnostics and printed text stay in the runtime.
bool macho_link_arch(Worker *worker, const DarwinOptions *options, MachoArch arch, const MachoHost *host);

// The same for every -arch option, with --incremental, which fills in `outcome`.
bool macho_link(Worker *worker, const DarwinOptions *options, const MachoHost *host, RelinkOutcome *outcome);
