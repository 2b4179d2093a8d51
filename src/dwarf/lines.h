// Line number tables, DWARF 2 to 5: which source line an address of code came from.
#pragma once

#include "base/diagnostic.h"
#include "dwarf/unit.h"

// The code from `start` up to `end`, which may be none, came from this line.
typedef struct {
    uint64_t start, end;
    SourcePosition source;
} DwarfLine;

typedef VEC(DwarfLine) DwarfLineList;

// Reads the unit's table. `files` gets each file's path by its number, or null. Unless `lines` is null, the
// rows are added to it. At damage it stops and keeps what it has. Returns how many bytes the table takes.
uint64_t dwarf_read_lines(Arena *arena, const DwarfUnit *unit, TextList *files, DwarfLineList *lines);

// Sorts by address, keeping the order of rows that share one.
void dwarf_sort_lines(Arena *arena, DwarfLineList *lines);
// The line of the code at the address. Rows with no code of their own may come first, and for the start
// of a function the very first is the one that names it.
SourcePosition dwarf_find_line(const DwarfLineList *sorted, uint64_t address, bool wants_first_row);
