// The output, cut into parts that can each be written alone, into any buffer.
#pragma once

#include "elf/synthetic/tally.h"

// Parts are cut to about this size, so that one stays in cache while it is copied, relocated and hashed.
#define PART_SIZE (256 * KIB)

typedef struct Part Part;
typedef void (*PartWriter)(const Link *link, Worker *worker, const Part *part, uint8_t *to);
typedef void (*ShareWriter)(const Link *link, Worker *worker, const InputFile *file, Share share,
                            uint8_t *to);

struct Part {
    uint64_t offset, size; // in the file
    PartWriter write;      // it sets every byte
    // For the writer.
    const void *subject;
    uint32_t first, count;
    ShareWriter write_share;
    Share share;
    uint32_t entry_size;
};

typedef VEC(Part) PartList;

void add_part(Link *link, PartList *parts, Part part);
// A part that is a copy of these bytes.
void add_bytes(Link *link, PartList *parts, uint64_t offset, const void *bytes, uint64_t size);
// Parts for every file's share of a table, from `offset` on. Returns the offset after them.
uint64_t add_shares(Link *link, PartList *parts, uint64_t offset, Share share, uint32_t entry_size,
                    ShareWriter write);

// Parts for all the contents of a section that layout placed.
void add_output_section(Link *link, PartList *parts, const OutputSection *output);
