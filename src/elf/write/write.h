// Writing the output.
//
// Neighbouring parts are gathered into blocks. A worker builds a block in a buffer that it reuses, hashes
// it, and hands it to the kernel in one call. The output is never mapped, which saves a page fault for each
// of its pages and keeps it out of the linker's memory.
#pragma once

#include "elf/write/parts.h"

// Writes a file of `size` bytes from parts in any order, with zeros between them, and commits it unless
// that gave an error. Fills in the build ID.
bool write_parts(Link *link, PartList *parts, uint64_t size);

bool write_output(Link *link);
