// A 128-bit XXH3 of bulk data, on the widest vectors that the processor has. The value is the same on all.
#pragma once

#include "base/bytes.h"

typedef struct {
    uint8_t bytes[16];
} ContentHash;

ContentHash content_hash(const void *bytes, size_t size);

// The same, built for AVX2. Only content_hash() calls it.
ContentHash content_hash_avx2(const void *bytes, size_t size);
