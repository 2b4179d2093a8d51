// Relaxation that deletes bytes, as RISC-V and LoongArch have.
//
// Each round of layout decides the edits afresh from the original code, and moves the symbols to match.
// After the first rounds an edit may only save less than it did, so the rounds end. Then each edited
// section gets new bytes and relocations, as if it had been assembled that way, and the rest of the
// link knows nothing of it.
#pragma once

#include "elf/arch/machine.h"
#include "elf/reloc/referent.h"

// What becomes of the code at a relocation: `kept` bytes stay, and the `removed` bytes after them go.
typedef struct {
    uint32_t kept, removed;
    uint32_t code; // for the kept bytes, if there are no more than 4; 0 to leave them
    uint32_t type; // of the relocation from now on
    bool is_padding;
    bool absorbs_partner; // the relocation of the removed instruction goes too
} CodeEdit;

typedef struct {
    RelocSite site;   // in the original section, with its relocations by rising offset
    uint64_t place;   // the site's address as the symbols have it, which is by the round before
    uint64_t address; // and after this round's edits so far
    uint32_t limit;   // an edit other than padding may remove no more
    uint64_t thread_pointer;
} ShrinkSite;

struct ShrinkHooks {
    uint32_t relax_type, align_type;
    // For a relocation that a `relax_type` follows. Returns whether it has an edit.
    bool (*shorten)(const Link *link, const ShrinkSite *site, CodeEdit *edit);
    // What an `align_type` asks for: with `size` bytes of padding there, and at most `most` to be kept.
    void (*read_alignment)(const ElfReloc *reloc, uint64_t *alignment, uint64_t *size, uint64_t *most);
    void (*write_padding)(uint8_t *code, uint64_t size);
};

// For Target.adjust_layout.
bool shrink_code(Link *link);

// Where a relocation of the run's file leads, with its addend; for a call, to the PLT entry if there is
// one. False if that is not known yet, or is nowhere.
bool estimate_destination(const Link *link, const RelocRun *run, const ElfReloc *reloc, bool is_call,
                          uint64_t *destination);

static inline bool is_marked(const RelocRun *run, const ElfReloc *reloc, uint32_t relax_type)
{
    return reloc + 1 < run->relocs + run->count && reloc[1].type == relax_type &&
           reloc[1].offset == reloc->offset;
}
