// Reading Mach-O files into the public records, for inspection.
#pragma once

#include "base/read_depth.h"
#include "base/runtime.h"

#include <veld/veld.h>

// Of any width and byte order, or universal.
bool is_macho_file(Bytes bytes);
// `file` has its name and bytes. `archive` is the path of the file that holds it, or null; such a member is
// left unparsed if it is not 64-bit and little-endian. The file is not universal.
bool macho_read_file(Worker *worker, const char *archive, ReadDepth depth, veld_file *file);

// Gives a universal file its slices as members, each with only a name and bytes.
bool macho_read_slices(Worker *worker, const veld_file *file, veld_file **slices, uint32_t *count);
