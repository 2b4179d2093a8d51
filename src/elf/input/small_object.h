// An object that the linker makes whole, in memory: global symbols, and perhaps one section of data.
#pragma once

#include "elf/link.h"

// The index of that section.
#define SMALL_OBJECT_DATA 3

typedef struct {
    const char *name;
    ElfSymbol entry;
} NamedSymbol;

typedef struct {
    const NamedSymbol *symbols;
    uint32_t symbol_count;
    const Bytes *data; // or null
    uint32_t elf_flags;
} SmallObject;

// For the link's target.
Bytes make_small_object(const Link *link, SmallObject object);
