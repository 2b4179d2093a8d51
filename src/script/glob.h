// Shell patterns on counted strings: `*`, `?`, `[a-z]`, `[!a-z]`, `[^a-z]`, and `\` to take the next byte as
// it is. They work on bytes; `/` and `.` are not special, and a `[` that is never closed stands for itself.
// A match takes at most (pattern size * text size) steps. Any thread may use a compiled pattern.
#pragma once

#include "base/arena.h"

typedef enum {
    GLOB_EXACT,   // `literal` and nothing else
    GLOB_PREFIX,  // `literal` and then anything
    GLOB_ALL,     // anything; `literal` is empty
    GLOB_GENERAL, // `literal` and then whatever `rest` matches
} GlobKind;

// Neither string need end in a NUL.
typedef struct {
    const char *literal; // what every match starts with, free of escapes
    const char *rest;    // the pattern from its first wildcard on
    uint32_t literal_size, rest_size;
    GlobKind kind;
} Glob;

// Borrows the pattern, which is shorter than 4 GiB. Every string is a valid pattern.
Glob glob_compile(Arena *arena, const char *pattern, size_t size);
// A pattern that matches only this text, whatever is in it.
Glob glob_exact(const char *text, size_t size);

// For glob_match(): whether `rest` matches the text that follows the literal.
bool glob_match_rest(const Glob *glob, const char *text, size_t size);

static inline bool glob_match(const Glob *glob, const char *text, size_t size)
{
    size_t known = glob->literal_size;
    if (size < known || (glob->kind == GLOB_EXACT && size != known))
        return false;
    if (known && (text[0] != glob->literal[0] || memcmp(text, glob->literal, known) != 0))
        return false;
    return glob->kind != GLOB_GENERAL || glob_match_rest(glob, text + known, size - known);
}
