// __TEXT,__unwind_info: the table that maps an address to the way to unwind from it.
#pragma once

#include "macho/platform.h"

// Offsets are from the Mach-O header.
typedef struct {
    uint32_t start;
    uint32_t encoding;    // without the personality's bits; 0 for code that has no unwind data
    uint32_t lsda;        // 0 for none
    uint32_t personality; // 1 to 3, or 0 for none
} UnwindEntry;

#define MOST_PERSONALITIES 3
#define UNWIND_MODE_MASK 0x0f000000U
#define UNWIND_FDE_MASK 0x00ffffffU

// The mode that sends the unwinder to __eh_frame. The low bits hold the FDE's offset, or 0 to search.
static inline uint32_t unwind_dwarf_mode(MachoArch arch)
{
    return arch == MACHO_X86_64 ? 0x04000000U : 0x03000000U;
}

typedef struct {
    uint8_t *bytes;
    uint32_t size;
    uint8_t *personalities; // in `bytes`: the caller stores the 32-bit offset of each one's GOT slot
} UnwindInfo;

// The entries are by rising start, and each reaches to the next, or to `end`. They are overwritten.
UnwindInfo unwind_info_build(Arena *arena, MachoArch arch, UnwindEntry *entries, uint32_t count, uint32_t end,
                             uint32_t personality_count);
// A bound on the size for that many entries, whatever they hold.
uint32_t unwind_info_largest_size(uint32_t count);
