// Paths as text. Nothing here looks at a file.
#pragma once

#include "base/arena.h"

const char *path_base_name(const char *path);
// "." for a bare name.
const char *path_directory(Arena *arena, const char *path);
// `name` itself if it is absolute.
const char *path_join(Arena *arena, const char *directory, const char *name);
// Where an archive of --reproduce keeps a file that a link in `directory` read. Every "." and ".." is worked
// out.
const char *path_in_reproducer(Arena *arena, const char *directory, const char *path);
