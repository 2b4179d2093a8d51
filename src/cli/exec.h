// `veld exec`: runs objects as a program, in this process.
#pragma once

#include "base/runtime.h"

// Returns only if the program does not start.
int run_exec_subcommand(Worker *worker, size_t count, const char *const *arguments);
