// `--linker auto`: the best outside linker that can link for the target.
#pragma once

#include "toolchain/outside.h"

// Reports failure.
bool discover_linker(const Job *job, const System *system, OutsideLinker *linker);
