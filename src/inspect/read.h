// Reading a file of any format into the public records. Each format's reader lies with its linker.
#pragma once

#include "base/file.h"
#include "base/read_depth.h"

#include <veld/veld.h>

veld_format detect_format(Bytes bytes);

// Reports failure, and gives null. Worker 0.
const veld_file *read_file(Worker *worker, const MappedFile *file, ReadDepth depth);
