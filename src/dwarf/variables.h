// Where variables with fixed addresses, thread-local ones included, are defined in the source.
#pragma once

#include "dwarf/lines.h"

// Adds a row for the first byte of each of the unit's variables. `files` is from dwarf_read_lines().
void dwarf_read_variables(Arena *arena, DwarfUnit *unit, const TextList *files, DwarfLineList *rows);
