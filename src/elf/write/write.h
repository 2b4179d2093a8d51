// Writing the output.
//
// Neighbouring parts are gathered into blocks. A worker builds a block in a buffer that it reuses, hashes
// it, and hands it to the kernel in one call. The output is never mapped, which saves a page fault for each
// of its pages and keeps it out of the linker's memory.
#pragma once

#include "elf/synthetic/notes.h"
#include "elf/write/parts.h"

// Writes a file of `size` bytes from parts in any order, with zeros between them, and commits it unless
// that gave an error. Fills in the build ID.
bool write_parts(Link *link, PartList *parts, uint64_t size);

typedef struct {
    const char *path;  // null to only hash the parts
    const Link *image; // whose `outputs` say where the build ID lies in this file
    bool is_executable;
    Digest id;       // the build ID, once written
    bool has_id;     // `id` is given
    bool extends_id; // `id` is hashed together with the parts
    bool wants_checksum;
    uint32_t checksum; // the CRC-32 of the whole file, once written
} Destination;

// The same for a link that writes more than one file.
bool write_parts_to(Link *link, PartList *parts, uint64_t size, Destination *destination);

bool write_output(Link *link);
