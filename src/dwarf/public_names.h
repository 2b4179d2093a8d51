// Finds the names that GDB would look up in an index, by reading the entries of units that have no list
// of them. A name is qualified by its namespaces and classes, and has no parameters.
#pragma once

#include "dwarf/gdb_index.h"
#include "dwarf/unit.h"

// One thread's working memory.
typedef struct NameScanner NameScanner;

// A field of four bytes that holds an offset in DWARF_STR.
typedef struct {
    uint64_t offset;
    DwarfSectionId section; // DWARF_SECTION_COUNT for no field
} StringField;

// Given DwarfData's `context`, gives each of up to INTERN_BATCH fields a number that only equal strings
// share, in any object; or 0. With it a name that has been seen before is known without reading it.
typedef void (*StringIdentifier)(void *context, const StringField *fields, uint32_t count, uint32_t *numbers);

NameScanner *name_scanner_new(Arena *arena, StringIdentifier identify, uint64_t expected_names);

// Adds a unit to those to scan, as the source's unit `index`. They lie in one section, in rising order.
void name_scanner_add_unit(NameScanner *scanner, const DwarfUnit *unit, uint32_t index);
// Adds the names of those units to the source, and forgets the units. Returns false at damage.
bool name_scanner_run(NameScanner *scanner, IndexSource *source);
