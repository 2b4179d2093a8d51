// -z rewrite-endbr: a compiler starts every global function with a landing pad, because another file might
// take its address. The linker sees that none does, and an attacker has one target less.
#pragma once

#include "elf/link.h"

// Once symbols have addresses: gives sections copies of their code in which the needless pads are no-ops.
void remove_needless_landing_pads(Link *link);
