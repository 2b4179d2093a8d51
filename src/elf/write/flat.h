// Outputs that are only the loaded bytes: raw binary, Intel hex and Motorola S-records.
#pragma once

#include "elf/link.h"

// For any format but FORMAT_ELF.
bool write_flat_output(Link *link);
