// An architecture: constants, and a few hooks. Each is defined in elf/arch/.
#pragma once

#include "elf/link.h"

typedef struct RelocHooks RelocHooks;
typedef struct PltHooks PltHooks;

struct Target {
    const char *emulation;    // for -m
    const char *format_name;  // for OUTPUT_FORMAT
    const char *architecture; // for OUTPUT_ARCH
    uint16_t machine;
    ElfForm form;
    bool has_addends; // RELA, not REL
    uint64_t image_base, max_page_size, common_page_size;
    const char *dynamic_linker;
    Bytes code_fill;
    const RelocHooks *relocs;
    const PltHooks *plt;
};

// Each gives null if there is no such target.
const Target *target_by_emulation(const char *emulation);
const Target *target_by_format_name(const char *name);
const Target *target_by_architecture(const char *architecture);
const Target *target_by_machine(uint16_t machine, ElfForm form);
// The targets in turn; the default is first.
const Target *target_at(size_t index);
