// Where each atom goes.
#pragma once

#include "macho/link.h"

// Sorts the live atoms into output sections, and those into segments.
bool macho_gather_outputs(MachoLink *link);
// Gives all of them addresses, after `header_room` bytes. __LINKEDIT gets only its start.
bool macho_lay_out(MachoLink *link, uint64_t header_room);

// Gives the atoms of a section that has its address theirs, and the section its size.
void macho_place_atoms(MachoOutput *output);

typedef struct Islands Islands;

// Once the code has addresses, sends each arm64 branch that cannot reach its target through a thunk. Returns
// whether it added any, and the addresses are then stale. `*islands` starts as null.
bool macho_add_thunks(MachoLink *link, Islands **islands);

#define ARM_BRANCH_BITS 28
