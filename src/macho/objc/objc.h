// What the linker does for Objective-C: selector stubs, merged categories and relative method lists.
#pragma once

#include "macho/link.h"

// Worker 0, once relocations are read and before the scan. What it adds is live only if the scan reaches it.
void objc_prepare(MachoLink *link);
