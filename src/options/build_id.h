// What each kind of --build-id stands for.
#pragma once

#include "options/options.h"

#define LARGEST_DIGEST 32

typedef struct {
    uint8_t bytes[LARGEST_DIGEST];
} Digest;

// The size of an ID that is made by hashing; 0 for the other kinds.
size_t build_id_digest_size(BuildIdKind kind);
Digest build_id_digest(BuildIdKind kind, const void *bytes, size_t size);

// The ID if it is given or random, and otherwise zeros of its size. Reports failure.
Bytes build_id_before_hashing(Worker *worker, const Options *options);
