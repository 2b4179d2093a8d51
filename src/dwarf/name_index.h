// Joins the name indexes (.debug_names, DWARF 5 section 6.1.1) of many objects into one, so that a
// debugger makes one lookup and not one for each object.
#pragma once

#include "base/runtime.h"

typedef struct {
    // With relocations applied. Equal names have equal string offsets, and the offset of a unit that was
    // left out of the link is all ones.
    Bytes bytes;
    const char *fault; // set if it cannot be read
} NameIndexInput;

// Empty if there are no units, or an input has a fault, or the result needs 64-bit DWARF, which is reported.
Bytes merge_name_indexes(Worker *worker, NameIndexInput *inputs, uint32_t count, bool big_endian);
