// Outputs that are only the loaded bytes: raw binary, Intel hex and Motorola S-records.
#pragma once

#include "elf/link.h"

// Writes the output in the format that --oformat or a script asks for, unless that is ELF, which it
// says through `is_elf`.
bool write_flat_output(Link *link, bool *is_elf);
