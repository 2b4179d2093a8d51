// Writing JSON.
#pragma once

#include "base/vec.h"

// Appends the text in quotes, in ASCII alone. A byte that is not part of valid UTF-8 becomes U+FFFD.
void json_append_string(Arena *arena, TextBuffer *out, const char *text);
