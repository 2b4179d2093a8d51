// References to NAME@VERSION, which few links have.
#pragma once

#include "elf/link.h"

// Binds each that is still undefined to that version in a library, or to an object's NAME@@VERSION.
void resolve_versioned_references(Link *link);
