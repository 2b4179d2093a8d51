// The pointers that dyld must set, in either of its two encodings.
#pragma once

#include "macho/platform.h"

// Library ordinals with meanings of their own.
enum { ORDINAL_SELF = 0, ORDINAL_MAIN_EXECUTABLE = -1, ORDINAL_FLAT_LOOKUP = -2, ORDINAL_WEAK_LOOKUP = -3 };

typedef struct {
    const char *name;
    int32_t ordinal;
    bool is_weak_import;
    // A weak definition, which dyld replaces with the first in the process. `ordinal` is that of its dylib,
    // or ORDINAL_SELF.
    bool coalesces;
} FixupImport;

#define FIXUP_REBASE UINT32_MAX

// An arm64e pointer's signing. Zero is a plain pointer.
typedef struct {
    uint16_t diversity;
    uint8_t key : 2, uses_address : 1, is_signed : 1;
} PointerSigning;

typedef struct {
    uint64_t address;
    int64_t addend;  // of a bind
    uint32_t import; // an index into the imports, or FIXUP_REBASE
    PointerSigning signing;
} Fixup;

typedef struct {
    uint64_t address, size;
} FixupSegment;

typedef struct {
    AppleTarget target;
    uint64_t image_base;          // the address of the Mach-O header
    const FixupSegment *segments; // one for each segment command, in order; __LINKEDIT's size is not read
    const FixupImport *imports;
    const Fixup *fixups; // by rising address
    uint32_t segment_count, import_count, fixup_count;
} FixupTable;

typedef struct ChainedFixups ChainedFixups;

// The unit of the distance from one pointer of a chain to the next.
static inline uint64_t chained_fixups_stride(MachoArch arch)
{
    return arch == MACHO_ARM64E ? 8 : 4;
}

// Makes the contents of LC_DYLD_CHAINED_FIXUPS. Gives null, with an error, if chains cannot hold the fixups.
// Their addresses are multiples of chained_fixups_stride(), and the table's arrays outlive the result. Any
// thread.
ChainedFixups *chained_fixups_build(Worker *worker, const FixupTable *table, Bytes *contents);
// Turns the pointers in a finished piece of the image into links of their chains. A rebase must hold its
// target's address; what a bind holds is not read. No pointer may straddle the piece's ends. Any thread.
void chained_fixups_apply(Worker *worker, const ChainedFixups *chains, uint64_t address, uint8_t *bytes,
                          uint64_t size);

// The opcode streams of LC_DYLD_INFO_ONLY, each padded to 8 bytes. With them a rebase, and a bind that
// coalesces with ORDINAL_SELF, hold their target's address, and other binds zero.
typedef struct {
    Bytes rebases, binds, weak_binds;
} DyldInfo;

// `overriding` names the image's strong definitions of what a dylib defines as weak.
DyldInfo dyld_info_build(Arena *arena, const FixupTable *table, const TextList *overriding);
// Appends to the lazy stream, and returns the offset that the stub helper passes to dyld. The pointer at
// `address` also needs a rebase.
uint32_t dyld_info_add_lazy_bind(Arena *arena, TextBuffer *stream, const FixupTable *table, uint64_t address,
                                 const FixupImport *import);
