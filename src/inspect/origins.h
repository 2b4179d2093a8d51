// Which input each stretch of a linked file came from. The file itself does not say; a link map does.
#pragma once

#include "base/file.h"

#include <veld/veld.h>

typedef struct {
    const veld_section *section;
    uint64_t offset, size; // they need not lie within the section
    const char *input;
} Origin;

typedef VEC(Origin) OriginList;

// Reads a map in GNU ld's form, which is veld's. Returns null, or why it cannot be that of this file.
const char *origins_from_map(Arena *arena, Bytes map, const veld_file *file, OriginList *origins);
