// glibc's ABI tags: versions that no symbol has. An output needs one so that a loader that would get some
// feature wrong refuses the file instead.
#pragma once

#include "elf/input/shared.h"

// The tags that the output needs from this library, as indices into its `version_names`, which may grow.
IndexList needed_abi_tags(Link *link, SharedLibrary *library);
