// Outputs that are only the loaded bytes: raw binary, Intel hex and Motorola S-records.
#pragma once

#include "elf/link.h"

// Once the target is known and the user's scripts are parsed: sets link->format from --oformat or
// OUTPUT_FORMAT, and refuses a format or an OUTPUT_ARCH that is not the target's.
bool choose_output_format(Link *link);
// As OUTPUT_FORMAT spells it.
const char *output_format_name(const Link *link);

// For any format but FORMAT_ELF.
bool write_flat_output(Link *link);
