// Text files as people save them: with a byte order mark or without, and with any kind of line end.
#pragma once

#include "base/bytes.h"
#include "base/vec.h"

typedef struct {
    char *text; // trimmed, and not empty
    uint32_t number;
} Line;

typedef VEC(Line) Lines;

// Skips any UTF-8 byte order mark. Returns null, or a phrase such as "is not text: ...".
const char *text_problem(Bytes *text);

// Leaves out blank lines, and comments, which start with `comment` unless that is 0.
Lines split_lines(Arena *arena, Bytes text, char comment);
