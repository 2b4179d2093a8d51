// Writing POSIX tar archives. Owners and times are zero, so the bytes depend on names and contents alone.
#pragma once

#include "base/arena.h"

// Each returns 0 or an errno value.
int tar_write_file(Arena *arena, int descriptor, const char *name, Bytes contents);
// Writes the blocks that end an archive.
int tar_write_end(int descriptor);

#define TAR_END_SIZE 1024
