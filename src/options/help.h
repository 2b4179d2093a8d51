// The option table as a manual page in Markdown. --help is in options.h.
#pragma once

#include "base/vec.h"

// The text of docs/options.md.
void options_write_manual(Arena *arena, TextBuffer *out);
