// Reading the state of an incremental link into the public records.
#pragma once

#include "base/runtime.h"

#include <veld/veld.h>

bool is_link_state(Bytes bytes);
// `file` has its name and bytes. Returns null, or what is wrong with it.
const char *elf_read_state(Arena *arena, veld_file *file);
