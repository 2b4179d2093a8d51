// -r: joining objects into one that can be linked again.
#pragma once

#include "macho/link.h"

// Does all that follows macho_bind().
bool macho_link_relocatable(MachoLink *link);
