// AmigaOS's executable format, from a finished m68k layout.
//
// Each loaded output section becomes a hunk, which the system loads wherever it likes. So a 32-bit address
// becomes an offset into its hunk and gets a relocation, and nothing else may reach across hunks.
// Execution starts at the first byte of the first.
#pragma once

#include "elf/link.h"

bool write_hunk_output(Link *link);
