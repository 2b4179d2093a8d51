// An architecture: constants, and a few hooks. Each is defined in elf/arch/.
#pragma once

#include "elf/link.h"

typedef struct RelocHooks RelocHooks; // see elf/reloc/reloc.h
typedef struct PltHooks PltHooks;     // see elf/synthetic/plt.h

// The architecture's numbers for the relocations that the loader applies.
typedef struct {
    uint32_t absolute, relative, irelative, copy, got_entry, plt_entry;
    uint32_t tls_module, tls_module_offset, tls_thread_offset, tls_descriptor;
    uint32_t distance, tls_negated_thread_offset; // 0 where the architecture has none
} DynamicRelocTypes;

struct Target {
    const char *emulation;    // for -m
    const char *format_name;  // for OUTPUT_FORMAT
    const char *architecture; // for OUTPUT_ARCH
    uint16_t machine;
    ElfForm form;
    bool has_addends; // RELA, not REL
    // In a position-independent output, a PLT entry works only if its caller has loaded the GOT's address.
    bool pic_plt_needs_register;
    uint64_t image_base, max_page_size, common_page_size;
    const char *dynamic_linker;
    Bytes code_fill;
    DynamicRelocTypes dynamic;
    // The address that the thread pointer has, relative to the TLS template.
    uint64_t (*thread_pointer)(const Link *link);
    // The addend that a REL relocation keeps in its field, given the `room` left in the section.
    int64_t (*implicit_addend)(uint32_t type, const uint8_t *field, uint64_t room);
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
