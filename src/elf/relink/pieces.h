// Merged strings and constants in a patched output. Any file may use a piece, so none is ever moved or
// given back. The state has a hash table of them all; a participant's new ones are added to the output.
#pragma once

#include "base/hash.h"
#include "elf/relink/relink.h"

// The table is never fuller than this.
#define PIECES_PER_FREE_SLOT 7

// With the bits of `probe`, about 80 bits tell pieces apart, so the bytes need not be compared.
typedef struct {
    uint64_t probe;
    uint32_t hash[2];
} PieceKey;

static inline PieceKey piece_key(const void *bytes, size_t size, const InputSection *section)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    uint64_t space = ((uint64_t)section->output << 8 | section->alignment_log2) * 0x9e3779b97f4a7c15;
    uint64_t low = hash.low64 + space;
    return (PieceKey){hash.high64 + (space >> 32), {(uint32_t)low, (uint32_t)(low >> 32)}};
}

// Once sections have their outputs: finds or makes a place for every piece, and prepares merged_address().
void place_pieces(Relink *relink);
