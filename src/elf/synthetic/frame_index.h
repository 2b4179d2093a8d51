// .eh_frame_hdr: a table of the FDEs, sorted by address, for the unwinder's binary search.
//
// Both columns are distances from the table. A key holds the function's, made unsigned, above the FDE's.
#pragma once

#include "elf/link.h"

#define FRAME_INDEX_HEADER_SIZE 12

// Adds the zero word that ends .eh_frame. False if there are no frames.
bool add_frame_terminator(Link *link);

// After the tally: sizes it, and the word that ends .eh_frame.
void size_frame_index(Link *link);
// After layout. Any thread, one to a file.
void gather_frame_keys(const Link *link, Worker *worker, const InputFile *file);
void write_frame_index(const Link *link, Worker *worker, uint8_t *to);
