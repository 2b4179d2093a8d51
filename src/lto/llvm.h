// What is particular to LLVM's plugin.
#pragma once

#include "base/vec.h"

bool is_llvm_plugin(const char *path);

// clang names no plugin if it takes the linker for lld. This finds the one that belongs to the clang that
// ran the link, or else the newest that is installed. Null if there is none.
const char *llvm_find_plugin(Arena *arena);

// The same for libLTO, which may also be that of a clang in `program_path`, a value of PATH or null.
const char *llvm_find_lto_library(Arena *arena, const char *program_path);
const char *llvm_lto_library_in(Arena *arena, const char *folder);

// Appends the plugin's spelling of lld's options. Each of those is NAME or NAME=VALUE, with its dashes.
void llvm_translate_options(Arena *arena, const TextList *lld_options, TextList *plugin_options);

// The first of its options with which the plugin ends the process instead of returning, or null.
const char *llvm_exiting_option(const TextList *plugin_options);
