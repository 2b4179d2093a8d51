// Opening the plugin as a command line asks, which differs between compilers, and what to say if that is no
// use.
#pragma once

#include "lto/plugin.h"

// Like plugin_open(). LLVM's plugin also gets lld's options, and `threads` unless that is 0.
bool plugin_start(Worker *worker, PluginSetup setup, const TextList *lld_options, uint32_t threads,
                  Plugin **opened);

// Why a file with no machine code cannot be linked, to follow its name. `plugin_path` is null if there is
// none.
const char *why_ir_is_not_compiled(Arena *arena, bool is_bitcode, const char *plugin_path, bool is_after_lto);
