// --compress-debug-sections.
#pragma once

#include "elf/link.h"

// Once addresses are final: gives each debug section its compressed contents and its new place in the file.
bool compress_debug_sections(Link *link);
