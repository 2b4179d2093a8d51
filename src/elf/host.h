// The ELF linker's entry point, and what it asks of the program that runs it.
#pragma once

#include "options/options.h"

typedef struct LinkHost LinkHost;

struct Link;

// For the in-process loader. A link that starts again calls these again. False ends the link.
typedef struct {
    void *context;
    bool (*symbols_bound)(void *context, struct Link *link); // before relocations are scanned
    bool (*sizes_final)(void *context, struct Link *link);   // before layout
} LinkObserver;

struct LinkHost {
    void *context;
    // Called at most once, on the caller's thread, before any other thread starts and before the output
    // is touched, and only by a link that could keep `useful` threads busy. Returns how many to use.
    uint32_t (*threads_wanted)(void *context, uint32_t useful);
    const LinkObserver *observer;         // or null
    struct RelinkOutcome *relink_outcome; // filled in by an incremental link; or null
};

// Run it under runtime_guard(). Diagnostics and printed text stay in the runtime.
bool elf_link(Worker *worker, const Options *options, const LinkHost *host);
