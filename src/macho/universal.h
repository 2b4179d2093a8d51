// Universal files: one file for each processor, behind a table.
#pragma once

#include "base/file.h"
#include "macho/options/options.h"

typedef enum { SLICE_FOUND, SLICE_ABSENT, SLICE_DAMAGED } SliceOutcome;

bool is_universal(Bytes bytes);

// Narrows `file->bytes` to the slice for `arch`; a file that is not universal stays as it is. An absent slice
// and damage are reported.
SliceOutcome universal_select(Worker *worker, const DarwinOptions *options, MappedFile *file, MachoArch arch,
                              uint64_t order);

// Writes Mach-O files as the slices of one.
bool universal_write(Worker *worker, const char *path, const Bytes *slices, uint32_t count, bool executable);
