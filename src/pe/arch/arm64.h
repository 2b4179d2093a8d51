// The fields of ARM64 instructions. What returns text returns null, or what is wrong with the value.
#pragma once

#include "pe/arch/target.h"

#define PE_OUT_OF_RANGE "is out of range"
#define PE_MISALIGNED "is not aligned for the instruction"
#define PE_THUNK_SIZE 12

int64_t pe_branch_addend(PeRelocKind kind, const uint8_t *place);
bool pe_branch_reaches(PeRelocKind kind, uint64_t distance);
const char *pe_set_branch(PeRelocKind kind, uint8_t *place, uint64_t distance);

// For the other kinds. `value` is the target's address, or its offset in its section.
const char *pe_set_arm64_operand(PeRelocKind kind, uint8_t *place, uint64_t value, uint64_t here);

// Code that jumps anywhere in the image.
void pe_write_arm64_thunk(uint8_t *place, uint64_t target, uint64_t here);
