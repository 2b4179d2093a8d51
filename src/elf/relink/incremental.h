// Incremental links: reuse the output, patch it, or link in full and save state for the next time.
// relink.h says how a patch is made.
#pragma once

#include "elf/link.h"
#include "passes/reuse.h"

// Runs the stages of a full link on a copy of `blank`. Gives that link, or null if it failed.
typedef Link *(*FullLink)(Link *blank);

bool link_incrementally(Link *blank, FullLink link_in_full, RelinkOutcome *outcome);

// The stages of a full link call these if `link->preparation` is set, each at the point that it names.
void prepare_after_inputs(Link *link);
void prepare_before_binding(Link *link);
// In place of size_synthetic_sections().
bool prepare_size_tables(Link *link);
