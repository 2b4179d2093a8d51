// The libraries that the input libraries need in turn.
//
// They never satisfy an object's reference (unless --copy-dt-needed-entries makes them inputs). An
// executable reads them to export what they refer to and to tell whether a library's reference is met.
#pragma once

#include "elf/link.h"

// Fills in link->inputs->dependencies.
void find_library_dependencies(Link *link);
