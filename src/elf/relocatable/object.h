// Relocatable output (-r): an object that links as its inputs would have.
//
// It takes the same stages as any link, but nothing is resolved: there is no GOT or PLT, every section is
// at address 0, and relocations are kept (see kept.h). These calls are in the order that a link makes them.
#pragma once

#include "elf/write/parts.h"

// Once the target is known: gives the link a target whose relocation hooks keep what they would apply.
void object_prepare(Link *link);

// After binding: undefined and common symbols stay as they are.
bool object_leave_symbols_open(Link *link);

// These take the place of size_synthetic_sections(), layout_build() and finish_synthetic_sections().
bool object_size_tables(Link *link);
bool object_lay_out(Link *link);
bool object_place_symbols(Link *link);

// Appends .note.GNU-stack.
void object_add_stack_note(Link *link);
