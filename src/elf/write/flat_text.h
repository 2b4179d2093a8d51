// Intel hex and Motorola S-records.
#pragma once

#include "base/bytes.h"
#include "base/vec.h"

// Each chunk starts a new record.
typedef struct {
    uint32_t address;
    Bytes bytes;
} LoadedChunk;

typedef struct {
    VEC(LoadedChunk) chunks; // by rising address; none is empty or passes 4 GiB
    uint32_t entry;
    const char *name;
} LoadedImage;

void encode_intel_hex(Arena *arena, const LoadedImage *image, TextBuffer *text);
void encode_s_records(Arena *arena, const LoadedImage *image, TextBuffer *text);
