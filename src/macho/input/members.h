// The members of an archive, and its index in either BSD's form or GNU's.
#pragma once

#include "macho/input/inputs.h"

// Fills in the input's files. Reports damage.
void macho_list_members(Worker *worker, MachoInput *input, uint64_t order);

typedef struct {
    const MachoInput *input;
    uint64_t next, count;
    size_t next_name; // in a GNU index
    uint32_t member;  // of the last entry read
    bool is_damaged;
} IndexCursor;

bool macho_has_index(const MachoInput *input);
IndexCursor macho_index_cursor(const MachoInput *input);
// Gives the next NUL-terminated name and sets `member`. False at the end, or at damage.
bool macho_index_next(IndexCursor *cursor, Bytes *name);
