// Reading an ELF file of any kind and architecture into the public records, for inspection.
#pragma once

#include "base/read_depth.h"
#include "base/runtime.h"

#include <veld/veld.h>

// `file` has its name and bytes. `archive` is the path of the archive that holds it, or null.
bool elf_read_file(Worker *worker, const char *archive, ReadDepth depth, veld_file *file);

// The VELD_SECTION_ flags for an sh_flags.
uint32_t elf_section_flags(uint64_t flags);
