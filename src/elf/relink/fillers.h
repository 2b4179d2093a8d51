// What a gap in an output section holds. Unwind tables and most debug sections are chains of records that
// tools walk from end to end, so a gap in one must be a valid record that says nothing.
#pragma once

#include "elf/relink/relink.h"

struct Filler {
    char name[20];
    uint8_t smallest;
    uint8_t kind;
};

// Null unless the section is such a chain.
const Filler *filler_by_name(const char *name);
// Once nothing else will take space: fills every new gap.
void fill_holes(Relink *relink);
