// Universal files: one file for each processor, behind a table.
#pragma once

#include "base/file.h"
#include "macho/options/options.h"

// A Java class file has the same magic, and then a version of at least 45.
#define MOST_SLICES 44

typedef struct {
    uint32_t cpu_type, cpu_subtype;
    Bytes bytes;
} UniversalSlice;

typedef struct {
    UniversalSlice slices[MOST_SLICES];
    uint32_t count;
} SliceTable;

bool is_universal(Bytes bytes);
// For a file that is universal. Reports damage, at `order`.
bool universal_read_table(Worker *worker, const char *path, Bytes bytes, uint64_t order, SliceTable *table);

// Narrows `file->bytes` to the slice for `arch`; a file that is not universal stays as it is. False for an
// absent slice or damage, which are reported.
bool universal_select(Worker *worker, const DarwinOptions *options, MappedFile *file, MachoArch arch,
                      uint64_t order);

// Writes Mach-O files as the slices of one.
bool universal_write(Worker *worker, const char *path, const Bytes *slices, uint32_t count, bool executable);
