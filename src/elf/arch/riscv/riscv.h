// What the parts of the RISC-V targets share.
#pragma once

#include "elf/arch/rewrites.h"
#include "elf/arch/shrink.h"

// Newer than some C libraries' <elf.h>.
enum {
    RISCV_TLSDESC = 12,
    RISCV_TLSDESC_HI20 = 62,
    RISCV_TLSDESC_LOAD_LO12,
    RISCV_TLSDESC_ADD_LO12,
    RISCV_TLSDESC_CALL
};

// With every register and operand 0.
enum {
    RV_LUI = 0x37,
    RV_AUIPC = 0x17,
    RV_JAL = 0x6f,
    RV_JALR = 0x67,
    RV_ADDI = 0x13,
    RV_NOP = RV_ADDI,
    RV_SRLI = 0x5013,
    RV_SUB = 0x40000033,
    RV_LW = 0x2003,
    RV_LD = 0x3003,
    RV_C_J = 0xa001,
    RV_C_JAL = 0x2001,
    RV_C_NOP = 0x0001,
};

#define RV_RD(reg) ((uint32_t)(reg) << 7)
#define RV_RS1(reg) ((uint32_t)(reg) << 15)
#define RV_RS2(reg) ((uint32_t)(reg) << 20)
#define RV_IMMEDIATE(value) ((uint32_t)(value) << 20)
#define RV_OPCODE_BITS 0x7fU

enum { RV_ZERO, RV_RA, RV_GP = 3, RV_TP, RV_T0, RV_T1, RV_T2, RV_T3 = 28 };
enum { TAG_RISCV_X3_USAGE = 16 };

static inline uint32_t riscv_load_word(const Link *link)
{
    return link->form.is_64 ? RV_LD : RV_LW;
}

// A value as a register of the target holds it.
static inline uint64_t riscv_wrap(const Link *link, uint64_t value)
{
    return link->form.is_64 ? value : (uint64_t)sign_extend(value, 32);
}

extern const RelocHooks riscv_relocs;
extern const TlsRewrite riscv_tls_rewrites[];
extern const ShrinkHooks riscv_shrink;
extern const AttributeScheme riscv_attributes;
