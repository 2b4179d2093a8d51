// Finding libraries on the search path, and adding them to the inputs.
#pragma once

#include "pe/link.h"

// Adds a library that an object or the plugin asks for, by its file's name or as for -l. False if it is not
// found, which is not reported.
bool pe_add_wanted_library(PeLink *link, const char *name);
// For -l. Reports it if there is none.
void pe_add_library(PeLink *link, const char *name, InputState state);
