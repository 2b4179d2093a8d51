// `veld inspect`: what a file holds, and where its bytes go.
#pragma once

#include "base/runtime.h"

int run_inspect_subcommand(Worker *worker, size_t count, const char *const *arguments);
