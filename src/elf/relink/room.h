// The room that a prepared link leaves for later edits.
#pragma once

#include "elf/relink/state.h"

// A ReserveHook.
uint64_t room_after(const Link *link, const OutputSection *output, uint64_t size);
// Before binding: makes sure of the output sections that a first thread-local, exception table and so on
// would need, even though they are empty now.
void add_placeholder_sections(Link *link);
// The same for the linker's own tables, before they are sized.
void keep_empty_tables(Link *link);
// And after, for those that .dynamic must not name while they are empty.
void keep_empty_version_tables(Link *link);

// How a relink treats input sections in an output section of this name. PLACING_ORDERED unless it is known.
Placing placing_by_name(const char *name);
// The bytes at the end of a section that stay at its end.
uint64_t trailer_size(const char *name);
