// CREL, LLVM's compact form of relocations: each record holds only what differs from the one before.
#pragma once

#include "elf/link.h"

// Gives the section the records as the target's usual table. Returns what is wrong, or null. Any thread.
const char *expand_crel(const Link *link, Arena *arena, Bytes bytes, InputSection *section);
