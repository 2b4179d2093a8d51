#pragma once

#include "elf/target.h"

extern const Target target_x86_64, target_i386;

// TLS variant II: the executable's block ends at the thread pointer, which is as aligned as the block.
uint64_t thread_pointer_after_block(const Link *link);
