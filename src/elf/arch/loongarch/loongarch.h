// What the parts of the LoongArch target share.
#pragma once

#include "elf/arch/rewrites.h"
#include "elf/arch/shrink.h"

// Newer than some C libraries' <elf.h>.
enum {
    LARCH_TLS_DESC64 = 14,
    LARCH_B26 = 66,
    LARCH_PCALA_HI20 = 71,
    LARCH_PCALA_LO12,
    LARCH_GOT_PC_HI20 = 75,
    LARCH_GOT_PC_LO12,
    LARCH_TLS_LE_HI20 = 83,
    LARCH_TLS_LE_LO12,
    LARCH_TLS_IE_PC_HI20 = 87,
    LARCH_TLS_IE_PC_LO12,
    LARCH_RELAX = 100,
    LARCH_ALIGN = 102,
    LARCH_PCREL20_S2,
    LARCH_CALL36 = 110,
    LARCH_TLS_DESC_LD = 119,
    LARCH_TLS_DESC_CALL,
    LARCH_TLS_LE_HI20_R,
    LARCH_TLS_LE_ADD_R,
    LARCH_TLS_LE_LO12_R,
};

// With every register and operand 0.
enum {
    LA_SUB = 0x00118000,
    LA_SRLI = 0x00450000,
    LA_ADDI = 0x02c00000,
    LA_NOP = 0x03400000,
    LA_ORI = 0x03800000,
    LA_LU12I = 0x14000000,
    LA_PCADDI = 0x18000000,
    LA_PCALAU12I = 0x1a000000,
    LA_PCADDU12I = 0x1c000000,
    LA_LD = 0x28c00000,
    LA_JIRL = 0x4c000000,
    LA_B = 0x50000000,
    LA_BL = 0x54000000,
};

// The destination, the source, and then a second source or a 12-bit operand.
#define LA(opcode, rd, rj, third) ((uint32_t)(opcode) | (rd) | (rj) << 5 | ((uint32_t)(third) & 0xfff) << 10)

enum { LA_ZERO, LA_RA, LA_TP, LA_A0 = 4, LA_T0 = 12, LA_T1, LA_T2, LA_T3 };

extern const RelocHooks loongarch_relocs;
extern const TlsRewrite loongarch_tls_rewrites[];
extern const ShrinkHooks loongarch_shrink;
