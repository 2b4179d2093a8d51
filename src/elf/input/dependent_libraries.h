// --dependent-libraries: the libraries that objects ask for with Clang's `#pragma comment(lib, "NAME")`.
// Files are numbered before any object is read, so a link that finds a new one starts again.
#pragma once

#include "elf/link.h"

// After resolution: the link's options with those libraries added, or null if it has them all.
const Options *with_dependent_libraries(Link *link);
