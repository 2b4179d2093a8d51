// -b binary: any file as an input.
#pragma once

#include "elf/link.h"

// An object for the link's target that holds the file's bytes in .data, between the symbols
// _binary_PATH_start and _binary_PATH_end, with _binary_PATH_size.
const MappedFile *wrap_binary_file(Link *link, const MappedFile *file);
