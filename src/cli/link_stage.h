// `veld link`: the whole link stage, with no C compiler.
#pragma once

#include "base/runtime.h"

int run_link_subcommand(Worker *worker, size_t count, const char *const *arguments);
