// Merging equal strings and constants.
//
// Each input is cut into pieces, which are interned. A piece belongs to the first input that holds it,
// and an input's place in the output shrinks to the pieces that belong to it. So the order of the output
// follows the order of the input, and each input can still be written on its own.
//
// To find the piece at an offset in constant time, an input keeps a bitmap of where its pieces start,
// with running counts.
#pragma once

#include "passes/interner.h"

typedef struct __attribute__((packed, aligned(4))) {
    uint64_t starts;        // a bit for each of 64 bytes
    uint32_t pieces_before; // less one
} PieceBlock;

typedef struct {
    uint32_t offset, size; // in the input
    uint32_t number;
} OwnedPiece;

typedef struct {
    // Set by the caller. An input of size 0 takes no part.
    const uint8_t *bytes;
    uint32_t size;
    uint32_t entry_size;
    uint32_t space; // pieces are shared only within a space, whose inputs have one alignment
    uint32_t alignment;
    bool is_strings;

    // Set by merge_pieces().
    uint32_t piece_count, owned_count;
    PieceBlock *blocks;
    // For each piece its number. merge_resolve() replaces that by what to add to an input offset, modulo
    // 2^32.
    uint32_t *pieces;
    OwnedPiece *owned;
    uint64_t merged_size;
} MergeInput;

typedef struct {
    const void *bytes;
    uint32_t size;
    _Atomic uint32_t owner; // ~index of the first input that holds it
} MergedPiece;

// A piece that ends another, its host, and shares that one's bytes.
typedef struct {
    uint32_t number, host;
    uint32_t offset; // in the host
} Tail;

typedef VEC(Tail) TailList;

typedef struct {
    Interner table;    // of MergedPiece
    uint32_t *offsets; // by piece number: within its owner's merged bytes
    MergeInput *inputs;
    uint32_t input_count;
    bool shares_tails;
    TailList tails;
    bool *is_tail; // by piece number; null unless tails are shared
} MergeSet;

void merge_pieces(Worker *worker, MergeSet *set);

// Cuts one input, for a caller that finds the pieces' places itself. Returns where each starts, and then the
// input's size.
uint32_t *merge_cut(Worker *worker, MergeInput *input);

// `positions` gives, by input, where its merged bytes start, counted from a base that its space shares.
void merge_resolve(Worker *worker, MergeSet *set, const uint32_t *positions);

// Writes an input's `merged_size` bytes.
void merge_write(const MergeInput *input, uint8_t *to);

static inline unsigned count_bits(uint64_t bits)
{
#if defined(__x86_64__) && !defined(__POPCNT__)
    // The baseline has no instruction for it, and the compiler's own fallback is a call.
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return (unsigned)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
#else
    return (unsigned)__builtin_popcountll(bits);
#endif
}

// `offset` is at most the input's size; the end belongs to the last piece.
static inline uint32_t merge_piece_at(const MergeInput *input, uint32_t offset)
{
    const PieceBlock *block = &input->blocks[offset / 64];
    return block->pieces_before + count_bits(block->starts << (63 - offset % 64));
}

// After merge_resolve(): where an input offset went, from the base of its space.
static inline uint32_t merge_translate(const MergeInput *input, uint32_t offset)
{
    return offset + input->pieces[merge_piece_at(input, offset)];
}

// Before merge_resolve(): the input that owns the piece at `offset`, and the offset in its merged bytes.
uint32_t merge_locate(const MergeSet *set, const MergeInput *input, uint32_t *offset);
