// The architectures, and what several of them share.
#pragma once

#include "elf/target.h"

extern const Target target_x86_64, target_x32, target_i386, target_aarch64, target_arm, target_riscv64,
    target_riscv32, target_s390x, target_loongarch64, target_ppc64le, target_ppc64be, target_m68k;

// TLS variant II: the executable's block ends at the thread pointer, which is as aligned as the block.
uint64_t thread_pointer_after_block(const Link *link);
// Variant I: the block follows two words at the thread pointer.
uint64_t thread_pointer_before_header(const Link *link);

// Variant I with nothing between.
uint64_t thread_pointer_at_block(const Link *link);
// Variant I with the pointer 28 KiB into the block, so that signed 16-bit offsets reach more of it.
uint64_t thread_pointer_within_block(const Link *link);

// Names that start-up code for Arm and AArch64 expects of the default script.
#define ARM_DATA_START "  PROVIDE(__data_start = .);\n"
#define ARM_BSS_START "  PROVIDE(__bss_start__ = .);\n"
#define ARM_BSS_END "  PROVIDE(_bss_end__ = .); PROVIDE(__bss_end__ = .); PROVIDE(__end__ = .);\n"
