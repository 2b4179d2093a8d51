// The internal file: the sections and symbols that the linker itself contributes.
#pragma once

#include "elf/link.h"

// After resolution: makes the internal file and adds it to link->objects.
void internal_file_init(Link *link);

// Makes a synthetic section part of the output, unless `size` is 0. `data` may be null, or filled in later.
// Returns false if it is wanted but a script discards it.
bool synthetic_use(Link *link, SyntheticKind kind, uint64_t size, const void *data);
// The same for a section that the program cannot do without: that case is an error.
void synthetic_require(Link *link, SyntheticKind kind, uint64_t size, const void *data);

static inline bool synthetic_is_live(const Link *link, SyntheticKind kind)
{
    return section_is_live(link_synthetic(link, kind));
}

// After layout. These give 0 for a section that is not live.
uint64_t synthetic_address(const Link *link, SyntheticKind kind);
uint32_t synthetic_output_index(const Link *link, SyntheticKind kind);

// standard_symbols.c
// Before binding: defines those of _DYNAMIC, __start_NAME and their kin that something refers to.
void define_standard_symbols(Link *link);
// For Target.define_symbols: defines a hidden symbol if an object needs it. Null if none does.
LinkerSymbol *provide_standard_symbol(Link *link, const char *name);
// After layout: gives them their values.
void place_standard_symbols(Link *link);
// Whether it has the form of a name that define_standard_symbols() may define.
bool is_standard_symbol(const char *name);
