// XXH3, inlined.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>
