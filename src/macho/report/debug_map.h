// The debug map. DWARF stays in the objects; stabs in the symbol table name each object and say where its
// functions and variables went, so that a debugger or dsymutil can put the two together.
#pragma once

#include "macho/link.h"

// Fills in `file->stabs`, if the object has DWARF. After layout, on any thread.
void macho_make_debug_map(const MachoLink *link, Worker *worker, MachoFile *file);
