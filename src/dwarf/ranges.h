// The addresses that a unit's code covers.
#pragma once

#include "dwarf/unit.h"

// `end` is the first address past the range. Addresses are as DwarfData's `relocate` gives them.
typedef void (*DwarfRangeVisitor)(void *context, uint64_t start, uint64_t end);

// Visits each range in the order stored, empty ones too. Returns false at damage.
bool dwarf_visit_unit_ranges(const DwarfUnit *unit, DwarfRangeVisitor visit, void *context);
