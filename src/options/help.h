// The option table as a manual page in Markdown. --help is in options.h.
#pragma once

#include "base/vec.h"

// The text of docs/options.md.
void options_write_manual(Arena *arena, TextBuffer *out);
// The same as the man page, docs/veld.1.
void options_write_man_page(Arena *arena, TextBuffer *out);
