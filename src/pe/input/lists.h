// Linker scripts that only list inputs, with INPUT or GROUP. libtool and qmake write them in place of a long
// command line.
#pragma once

#include "pe/link.h"

// Adds the inputs that it names. Reports errors.
void pe_add_input_list(PeLink *link, const MappedFile *file, InputState state);
