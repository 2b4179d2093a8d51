// Which input each stretch of a linked file came from. The file itself does not say; a link map does, and
// so does the state of an incremental link.
#pragma once

#include "base/file.h"

#include <veld/veld.h>

typedef struct {
    const veld_section *section;
    uint64_t offset, size; // they need not lie within the section
    const char *input;
} Origin;

typedef VEC(Origin) OriginList;

// Reads a map in GNU ld's form or, for Mach-O, in ld64's. Returns null, or why it cannot be that of this
// file.
const char *origins_from_map(Arena *arena, Bytes map, const veld_file *file, OriginList *origins);

// Empty unless the state describes the file as it is now.
OriginList origins_from_state(Arena *arena, const veld_state *state, const veld_file *file,
                              FileIdentity identity);
// "main.o" or "libc.a(puts.o)".
const char *state_input_name(Arena *arena, const veld_state_input *input);
