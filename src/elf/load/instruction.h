// The shape of an x86-64 instruction: enough to find its end and its memory operand, not its meaning.
#pragma once

#include "base/bytes.h"

typedef struct {
    uint8_t length;
    uint8_t map; // 0 for one-byte opcodes, 1 for 0F, 2 for 0F 38, 3 for 0F 3A
    uint8_t opcode;
    uint8_t modrm_at;        // its offset; 0 if there is none
    uint8_t second_register; // the low bits of VEX.vvvv
    bool is_wide;            // REX.W
    bool extends_register;   // REX.R
    bool extends_base;       // REX.B
    bool has_short_operand, has_short_address;
} Instruction;

// False if the bytes do not start with a whole instruction of a known form.
bool decode_instruction(Bytes code, Instruction *instruction);
