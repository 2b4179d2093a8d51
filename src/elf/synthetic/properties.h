// .note.gnu.property: what the whole program supports and needs, merged from what each object says.
#pragma once

#include "elf/link.h"

// Builds the note, and sets link->tables->x86_features.
void merge_properties(Link *link);
