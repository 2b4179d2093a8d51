// A bundle: an output, and beside it the shared libraries that it needs and that the system does not have.
#pragma once

#include "base/name_map.h"
#include "toolchain/system.h"

typedef struct {
    const System *system;
    TextList directories; // the job's own
    NameMap libraries;    // by the name that their users record
} Bundle;

// Before the link: reads the job's shared libraries, and adds the arguments that a bundle needs.
bool bundle_prepare(Job *job, const System *system, Bundle *bundle);
// After it: copies what the output needs, directly or not.
bool bundle_copy(const Job *job, Bundle *bundle);
