// Which architecture a link is for, and which format it writes. The first of these calls to find a target
// decides it, and they are in the order that a link makes them.
#pragma once

#include "elf/link.h"

bool choose_target_by_option(Link *link);
// A script may name a file that exists for several targets, so the command line's own files decide first.
void choose_target_by_named_files(Link *link);
// For each input as it is found. Refuses an ELF file for an unknown machine, if that is the first.
bool adopt_target(Link *link, const char *path, Bytes bytes);
// With no ELF input: by OUTPUT_FORMAT or OUTPUT_ARCH, or else the default.
void choose_target_by_script(Link *link);

// Once the target is known and the user's scripts are parsed: sets link->format from --oformat or
// OUTPUT_FORMAT, and refuses a format or an OUTPUT_ARCH that is not the target's.
bool choose_output_format(Link *link);
// As OUTPUT_FORMAT spells it.
const char *output_format_name(const Link *link);
