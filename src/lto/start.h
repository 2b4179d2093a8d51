// Opening the plugin as a command line asks, which differs between compilers.
#pragma once

#include "lto/plugin.h"

// Like plugin_open(). LLVM's plugin also gets lld's options, and `threads` unless that is 0.
bool plugin_start(Worker *worker, PluginSetup setup, const TextList *lld_options, uint32_t threads,
                  Plugin **opened);
