// The command lines that do a job: for a linker, veld included, and for a compiler's driver.
#pragma once

#include "toolchain/system.h"

// Only what the job names, as for a job with no toolchain.
TextList command_for_plain_link(const Job *job);

// With the startup files and the system's libraries. If a piece is missing, returns the message for that.
const char *command_for_linker(const Job *job, const System *system, TextList *words);

// Adds a -L for each of the system's directories.
void command_add_search_path(Arena *arena, const System *system, TextList *words);

// For gcc or clang, which find the pieces by themselves.
TextList command_for_driver(const Job *job, const Platform *platform, bool is_clang);
