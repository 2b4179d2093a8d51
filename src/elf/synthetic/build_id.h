// The build ID: a hash of the hashes of the output's blocks, each taken while the block is in cache.
// Blocks depend only on the layout, so the ID does not depend on threads.
#pragma once

#include "elf/link.h"

#define LARGEST_DIGEST 32
// The note's header and its name come before the ID.
#define BUILD_ID_OFFSET 16

typedef struct {
    uint8_t bytes[LARGEST_DIGEST];
} Digest;

void size_build_id(Link *link);

// The size of an ID that is made by hashing; 0 for the other kinds, which size_build_id() has filled in.
size_t build_id_digest_size(BuildIdKind kind);
Digest build_id_digest(BuildIdKind kind, const void *bytes, size_t size);
