// What keeps a link from being patched. Each function gives the reason, or null.
#pragma once

#include "elf/link.h"

const char *obstacle_in_options(Arena *arena, const Options *options);
// Once the inputs are found, and before the default script is added.
const char *obstacle_in_inputs(const Link *link);
// After binding. Any thread.
const char *obstacle_in_file(const Link *link, Arena *arena, const InputFile *file);
// After the scan.
const char *obstacle_in_bounds(const Link *link);
// A file that can stay in a patched output, but not be changed or placed anew.
bool file_is_pinned(const InputFile *file);
// An empty .eh_frame, which marks where a static program's unwinder starts to read.
bool file_marks_frames(const Link *link, const InputFile *file);
