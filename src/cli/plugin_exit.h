// LLVM's plugin calls exit() when it has nothing to hand back, or dislikes an option.
#pragma once

#include "options/options.h"

// From now on, such an exit first prints what the link has to say, and fails if that includes an error.
void print_results_if_plugin_exits(Runtime *runtime, const Options *options);
