// What the parts of the 32-bit Arm target share.
#pragma once

#include "elf/arch/rewrites.h"
#include "elf/arch/thunks.h"

// The ABI's present names, where <elf.h> has older ones.
enum { ARM_THM_CALL = 10 };

#define HALVES(first, second) ((uint32_t)(second) << 16 | (first))
#define ARM_NOP 0xe1a00000U
#define THUMB_NOP_PAIR HALVES(0x46c0, 0x46c0)

enum { TAG_CPU_ARCH = 6 };
enum {
    ARCH_V5T = 3,
    ARCH_V6KZ = 7,
    ARCH_V6T2,
    ARCH_V6K,
    ARCH_V7,
    ARCH_V6_M,
    ARCH_V6S_M,
    ARCH_V7E_M,
    ARCH_V8_M_BASELINE = 16,
    ARCH_V8_M_MAINLINE,
    ARCH_V8_1_M = 21
};

// An entry of .ARM.exidx that the linker adds, to say that nothing from there on can be unwound.
typedef struct {
    InputSection *entry;
    const InputSection *code;
    bool is_at_end;
} UnwindStop;

// This is Machine.own. What the processor has follows from the merged attributes.
typedef struct {
    bool has_blx, has_movw, has_long_thumb_calls, is_thumb_only;
    VEC(UnwindStop) unwind_stops;
} ArmState;

static inline ArmState *arm_state(const Link *link)
{
    return link->machine->own;
}

// relocs.c
extern const RelocHooks arm_relocs;
extern const TlsRewrite arm_tls_rewrites[];
int64_t arm_implicit_addend(uint32_t type, const uint8_t *field, uint64_t room);
bool arm_store_addend(uint32_t type, uint8_t *field, int64_t addend);
uint32_t arm_meaning_of(const Link *link, uint32_t type);

// branches.c
extern const ThunkHooks arm_thunks;
// Writes a branch that may change state or go through a thunk. False if the distance is too far.
bool arm_apply_branch(const Link *link, RelocSite site, Referent referent, uint64_t *distance);
// Writes the call to a TLS descriptor's resolver. False if no thunk is in reach.
bool arm_call_descriptor(const Link *link, RelocSite site);
// The operand of a 32-bit Thumb B, BL or BLX.
uint32_t thumb_branch_insert(uint32_t instruction, uint64_t distance);
int64_t thumb_branch_extract(uint32_t instruction);
// Only a function's symbol tells its instruction set, by its lowest bit.
bool is_typed_function(const InputFile *file, uint32_t symbol, Referent referent);

// errata.c: the Cortex-A8's, as hooks for arm_thunks.
void arm_find_errata(const Link *link, const InputSection *section, DetourVisitor visit, void *context);
uint32_t arm_detour_reach(const uint8_t *code);
void arm_adapt_detour(uint8_t *veneer, uint64_t distance_to_branch);
void arm_enter_detour(uint8_t *code, uint64_t distance_to_veneer);

// attributes.c
extern const AttributeScheme arm_attributes;
void arm_prepare(Link *link);

// gateways.c: the hooks for Target.define_symbols and place_symbols, and a part of its finish.
void arm_define_gateways(Link *link);
void arm_place_gateways(Link *link);
void arm_write_gateways(Link *link);

// unwind.c
// Once code has its order. Returns whether .ARM.exidx changed.
bool arm_plan_unwind_index(Link *link);
void arm_write_unwind_stops(Link *link);
