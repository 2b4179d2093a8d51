// The PE linker's entry point, and what it asks of the program that runs it.
#pragma once

#include "options/options.h"

typedef struct PeHost {
    void *context;
    // Called at most once, before any other thread starts, and only by a link that could keep `useful`
    // threads busy. Returns how many to use.
    uint32_t (*threads_wanted)(void *context, uint32_t useful);
    struct RelinkOutcome *relink_outcome; // filled in by an incremental link
    const char *source_date_epoch;        // from the environment, or null
} PeHost;

// Whether -m, or else the first input, asks for a Windows image.
bool pe_is_asked_for(Worker *worker, const Options *options);

// What such a link writes: a.exe unless -o says otherwise. Set `output` to it first.
const char *pe_output_path(Arena *arena, const Options *options);

// Run it under runtime_guard(). Diagnostics and printed text stay in the runtime.
bool pe_link(Worker *worker, const Options *options, const PeHost *host);
