// The ad-hoc code signature: a SHA-256 of each page of the file before it. The writer hashes each block while
// it is in cache.
#pragma once

#include "base/arena.h"

#define SIGNATURE_PAGE (4 * KIB)
#define SIGNATURE_ALIGNMENT 16

typedef struct {
    uint8_t *bytes; // the contents of LC_CODE_SIGNATURE, whole once every page has been hashed
    uint64_t size;
    uint8_t *hashes;
    uint64_t signed_size;
} Signature;

// `signed_size` is the signature's own offset in the file: below 4 GiB, and a multiple of
// SIGNATURE_ALIGNMENT. `text_size` is the file size of __TEXT. The identifier is the output's base name.
Signature signature_new(Arena *arena, const char *identifier, uint64_t signed_size, uint64_t text_size,
                        bool is_executable);

// `offset` is a multiple of SIGNATURE_PAGE, and so is `size` unless it reaches `signed_size`. Threads may
// hash different pages at once, and a page may be hashed again, as the first is once it has its UUID.
void signature_hash(const Signature *signature, uint64_t offset, const uint8_t *bytes, uint64_t size);
