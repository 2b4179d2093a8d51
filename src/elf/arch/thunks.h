// Thunks: scraps of code that a branch goes through when it cannot go straight to its destination.
//
// They lie in pools, which are put among the input sections of the caller's own input section description.
// So they work under any script, and never come between symbols that bound something else. Each round of
// layout finds the thunks afresh. Pools only grow, so the rounds end when none does.
#pragma once

#include "elf/arch/machine.h"
#include "elf/reloc/referent.h"

typedef struct {
    uint64_t destination;
    uint32_t reach; // of the branch, in either direction
    uint8_t kind;   // index into ThunkHooks.kinds
} ThunkNeed;

typedef struct {
    char name[3];
    uint8_t offset;
} MappingSymbol;

typedef struct {
    uint8_t size; // a multiple of 4
    MappingSymbol mappings[3];
    bool is_thumb;
    const char *name; // if it serves no one symbol
} ThunkKind;

// An instruction that is moved into a thunk, to break up a sequence that some processor gets wrong.
typedef void (*DetourVisitor)(void *context, uint64_t offset);

struct ThunkHooks {
    const ThunkKind *kinds;
    // No code that spans less than this has a branch that needs a thunk, unless the scan said so.
    uint64_t safe_span;
    // For a TERM_CALL or TERM_DESCRIPTOR_CALL relocation: whether it needs a thunk.
    bool (*find_need)(const Link *link, RelocSite site, Referent referent, ThunkNeed *need);
    // Returns false if the destination is out of reach.
    bool (*write)(const Link *link, uint8_t kind, uint8_t *code, uint64_t address, uint64_t destination);

    // Optional. Whether a thunk may not jump to this instruction, but must land on a `landing_kind` near it.
    bool (*needs_landing)(const Link *link, const uint8_t *instruction);
    // Optional. A `detour_kind` is the moved instruction and then a branch back.
    void (*find_detours)(const Link *link, const InputSection *section, DetourVisitor visit, void *context);
    void (*write_branch)(uint8_t *code, uint64_t distance);
    // Optional, where the instruction is itself a branch. Then a `detour_kind` lies in another 4 KiB page,
    // and is made from a copy of the instruction, which is `distance` away.
    void (*adapt_detour)(uint8_t *code, uint64_t distance);
    uint32_t (*detour_reach)(const uint8_t *instruction);
    uint8_t landing_kind, detour_kind;
    uint32_t branch_reach;
};

// For Target.adjust_layout. Returns whether a pool grew.
bool plan_thunks(Link *link, bool with_detours);
// Once every address is final.
void write_thunks(Link *link);

// The address of the thunk for a need at this site. False if there was no place for one.
bool find_thunk(const Link *link, RelocSite site, const ThunkNeed *need, uint64_t *address);
// In a section's finished bytes, replaces each moved instruction by a branch to its thunk.
void write_detours(const Link *link, const InputSection *section, uint8_t *to);
