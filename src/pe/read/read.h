// Reading PE images, COFF objects and the members of import libraries into the public records, for
// inspection.
#pragma once

#include "base/read_depth.h"
#include "base/runtime.h"

#include <veld/veld.h>

// `file` has its name, bytes and format. `archive` is the path of the archive that holds it, or null.
bool pe_read_file(Worker *worker, const char *archive, ReadDepth depth, veld_file *file);
