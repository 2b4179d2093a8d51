// A file that is changed in memory first. It is mapped privately, so a plan can be dropped at any point,
// and only the pages that end up different are written back.
//
// An access that is out of range does nothing but set `overrun`. Threads may write different bytes at once.
#pragma once

#include "base/runtime.h"

#define PATCH_PAGE (4 * KIB)

typedef struct {
    uint8_t *bytes;
    uint64_t size;
    _Atomic uint8_t *dirty; // by page
    _Atomic bool overrun;
    uint32_t mapping; // its place in worker 0's list
} PatchFile;

static inline uint64_t patch_page_count(uint64_t size)
{
    return (size + PATCH_PAGE - 1) / PATCH_PAGE;
}

// Worker 0. Returns 0 or an errno value.
int patch_open(Worker *worker, PatchFile *file, int descriptor, uint64_t size);
// Closing a zeroed or closed one does nothing.
void patch_close(Worker *worker, PatchFile *file);

// The bytes as they are now, or null.
const uint8_t *patch_view(PatchFile *file, uint64_t offset, uint64_t size);
// Gives zeros for what is out of range.
void patch_read(PatchFile *file, uint64_t offset, void *to, uint64_t size);
void patch_write(PatchFile *file, uint64_t offset, const void *bytes, uint64_t size);
void patch_fill(PatchFile *file, uint64_t offset, uint8_t byte, uint64_t size);
// Integers of 1, 2, 4 or 8 bytes, in the host's byte order.
uint64_t patch_load(PatchFile *file, uint64_t offset, unsigned size);
void patch_store(PatchFile *file, uint64_t offset, uint64_t value, unsigned size);

typedef struct {
    uint64_t offset, size;
} PatchRun;

// Steps from a zeroed run through the runs of changed pages. False after the last.
bool patch_next_run(const PatchFile *file, PatchRun *run);
// Writes the changed pages, and adds their size to `written`. Returns 0 or an errno value.
int patch_flush(const PatchFile *file, int descriptor, uint64_t *written);
