// What the parts of the AArch64 target share.
#pragma once

#include "elf/arch/rewrites.h"
#include "elf/arch/thunks.h"

// 64-bit forms, with every register and operand 0.
#define A64_NOP 0xd503201fU
#define A64_B 0x14000000U
#define A64_ADR 0x10000000U
#define A64_ADRP 0x90000000U
#define A64_ADD 0x91000000U
#define A64_LDR 0xf9400000U
#define A64_LDR_LITERAL 0x58000000U
#define A64_MOVZ 0xd2800000U
#define A64_MOVZ_HIGH 0xd2a00000U
#define A64_MOVK 0xf2800000U
#define A64_IMMEDIATE_OPCODE 0xffc00000U // all but a 12-bit operand and two registers

static inline bool is_adrp(uint32_t instruction)
{
    return (instruction & 0x9f000000) == A64_ADRP;
}

extern const RelocHooks aarch64_relocs;
extern const TlsRewrite aarch64_tls_rewrites[];
extern const ThunkHooks aarch64_thunks;

bool aarch64_bypasses_got(const Link *link, const RelocRun *run, const ElfReloc *reloc);

// Visits the instructions that the Cortex-A53 errata need moved.
void find_errata(const Link *link, const InputSection *section, DetourVisitor visit, void *context);
