// Building the state from a full link that has just been written. The tables are made in memory, with
// the link's own symbol numbers, and with each file's number one higher, so that 0 is none.
#pragma once

#include "elf/relink/record.h"

struct Preparation {
    const char *obstacle;            // why there will be no state
    bool has_reserves;               // the reserves may be why the link failed
    bool keeps_image, hashes_output; // see image.h
    uint64_t start_time;             // from before any input was opened
    GotRelaxation got_relaxation;    // the first level tried, which is the one that a relink uses
};

typedef struct {
    Link *link;
    StateHeader header;
    void *tables[TABLE_COUNT];
    VEC(uint8_t) heap;
    FileRecord *records; // by the link's FileId
    RangeList *ranges;   // likewise
    const char *_Atomic obstacle;
} Builder;

// Writes the state, unless there is an obstacle, which it returns.
const char *save_state(Link *link, int descriptor);

// Makes a table of zeroed records. `spare` more can be added later.
void *builder_table(Builder *builder, StateTable table, uint64_t count, uint64_t spare);
Blob builder_blob(Builder *builder, const void *bytes, size_t size);
Blob builder_text(Builder *builder, const char *text);
// How many records to allow for beyond `count`.
uint64_t spare_records(uint64_t count);

static inline FileId stored_id(FileId id)
{
    return id + 1;
}

// In this order.
void prepare_files(Builder *builder);   // prepare_inputs.c: reads each object's record, too
void prepare_symbols(Builder *builder); // prepare_symbols.c
void prepare_layout(Builder *builder);  // prepare_layout.c
void prepare_paths(Builder *builder);   // prepare_inputs.c

// The file offset of a file's first entry in .rela.dyn, for either of its shares.
uint64_t dynamic_relocs_offset(const Link *link, const InputFile *file, bool symbolic);
