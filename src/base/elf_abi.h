// <elf.h>, with the constants that not every C library's has.
#pragma once

#include <elf.h>

#ifndef SHF_GNU_RETAIN
#define SHF_GNU_RETAIN (1U << 21)
#endif
#ifndef SHF_X86_64_LARGE
#define SHF_X86_64_LARGE (1U << 28)
#endif
#ifndef SHN_X86_64_LCOMMON
#define SHN_X86_64_LCOMMON 0xff02
#endif
#ifndef SHT_X86_64_UNWIND
#define SHT_X86_64_UNWIND 0x70000001
#endif
#ifndef SHT_RELR
#define SHT_RELR 19
#define DT_RELRSZ 35
#define DT_RELR 36
#define DT_RELRENT 37
#endif
#ifndef SHT_CREL
#define SHT_CREL 0x40000014
#endif
#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif
#ifndef PT_GNU_PROPERTY
#define PT_GNU_PROPERTY 0x6474e553
#endif
#ifndef NT_GNU_PROPERTY_TYPE_0
#define NT_GNU_PROPERTY_TYPE_0 5
#endif
#ifndef SHT_GNU_SFRAME
#define SHT_GNU_SFRAME 0x6ffffff4
#endif

// ---- Of one architecture ----

#ifndef DT_AARCH64_BTI_PLT
#define DT_AARCH64_BTI_PLT (DT_LOPROC + 1)
#endif
#ifndef DT_AARCH64_PAC_PLT
#define DT_AARCH64_PAC_PLT (DT_LOPROC + 3)
#endif
#ifndef DT_AARCH64_VARIANT_PCS
#define DT_AARCH64_VARIANT_PCS (DT_LOPROC + 5)
#endif
#ifndef DT_RISCV_VARIANT_CC
#define DT_RISCV_VARIANT_CC (DT_LOPROC + 1)
#endif
#ifndef EF_LARCH_ABI_MODIFIER_MASK
#define EF_LARCH_ABI_MODIFIER_MASK 0x07
#endif
#ifndef EF_LARCH_OBJABI_V1
#define EF_LARCH_OBJABI_V1 0x40
#endif
#ifndef EF_RISCV_FLOAT_ABI
#define EF_RISCV_FLOAT_ABI 0x0006
#endif
#ifndef EF_RISCV_RVC
#define EF_RISCV_RVC 0x0001
#endif
#ifndef EF_RISCV_RVE
#define EF_RISCV_RVE 0x0008
#endif
#ifndef EF_RISCV_TSO
#define EF_RISCV_TSO 0x0010
#endif
#ifndef EM_LOONGARCH
#define EM_LOONGARCH 258
#endif
#ifndef GNU_PROPERTY_AARCH64_FEATURE_1_BTI
#define GNU_PROPERTY_AARCH64_FEATURE_1_BTI (1U << 0)
#endif
#ifndef GNU_PROPERTY_X86_FEATURE_1_IBT
#define GNU_PROPERTY_X86_FEATURE_1_IBT (1U << 0)
#endif
#ifndef GNU_PROPERTY_X86_FEATURE_1_SHSTK
#define GNU_PROPERTY_X86_FEATURE_1_SHSTK (1U << 1)
#endif
#ifndef PT_RISCV_ATTRIBUTES
#define PT_RISCV_ATTRIBUTES (PT_LOPROC + 3)
#endif
#ifndef R_390_IRELATIVE
#define R_390_IRELATIVE 61
#endif
#ifndef R_AARCH64_IRELATIVE
#define R_AARCH64_IRELATIVE 1032
#endif
#ifndef R_LARCH_32
#define R_LARCH_32 1
#endif
#ifndef R_LARCH_64
#define R_LARCH_64 2
#endif
#ifndef R_LARCH_COPY
#define R_LARCH_COPY 4
#endif
#ifndef R_LARCH_IRELATIVE
#define R_LARCH_IRELATIVE 12
#endif
#ifndef R_LARCH_JUMP_SLOT
#define R_LARCH_JUMP_SLOT 5
#endif
#ifndef R_LARCH_RELATIVE
#define R_LARCH_RELATIVE 3
#endif
#ifndef R_LARCH_TLS_DTPMOD64
#define R_LARCH_TLS_DTPMOD64 7
#endif
#ifndef R_LARCH_TLS_DTPREL64
#define R_LARCH_TLS_DTPREL64 9
#endif
#ifndef R_LARCH_TLS_TPREL64
#define R_LARCH_TLS_TPREL64 11
#endif
#ifndef R_RISCV_IRELATIVE
#define R_RISCV_IRELATIVE 58
#endif
#ifndef SHT_RISCV_ATTRIBUTES
#define SHT_RISCV_ATTRIBUTES (SHT_LOPROC + 3)
#endif
#ifndef STO_AARCH64_VARIANT_PCS
#define STO_AARCH64_VARIANT_PCS 0x80
#endif
#ifndef STO_RISCV_VARIANT_CC
#define STO_RISCV_VARIANT_CC 0x80
#endif
