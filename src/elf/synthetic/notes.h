// The notes that the linker makes, each a section of its own.
#pragma once

#include "elf/link.h"
#include "options/build_id.h"

// The note's header and its name come before the ID.
#define BUILD_ID_OFFSET 16

// Makes the section a single note.
void use_note(Link *link, SyntheticKind kind, const char *owner, uint32_t type, Bytes descriptor);

// The build ID is a hash of the hashes of the output's blocks, each taken while the block is in cache.
// Blocks depend only on the layout, so the ID does not depend on threads.
void size_build_id(Link *link);
// .note.package says which package the output belongs to, as JSON, for the readers of core dumps.
void size_package_note(Link *link);
