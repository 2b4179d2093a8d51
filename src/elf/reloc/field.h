// Operands that are packed into instructions, described as data.
#pragma once

#include "base/bytes.h"

// `width` bits, from bit `from` of the value to bit `to` of the instruction.
typedef struct {
    uint8_t from, width, to;
    bool is_rounded;
} BitRun;

// How an instruction with a separate sign holds a negative value.
typedef enum { NEGATIVE_AS_IS, NEGATIVE_INVERTED, NEGATIVE_MAGNITUDE } NegativeForm;

#define MAX_BIT_RUNS 8

// The instruction is read as one integer of its relocation's size, in the output's byte order.
typedef struct {
    BitRun runs[MAX_BIT_RUNS];
    uint32_t rounding;    // added to a high part, whose low part the processor takes as signed
    uint8_t alignment;    // the value must be a multiple of this, unless it is 0
    uint8_t negative;     // NegativeForm
    uint8_t positive_bit; // with a separate sign, the bit that is set for a positive value
} InstructionField;

// Bits `high` to `low` of a value, at the bottom.
static inline uint32_t bits_of(uint64_t value, unsigned high, unsigned low)
{
    return (uint32_t)(value >> low & (((uint64_t)2 << (high - low)) - 1));
}

static inline bool fits_signed(uint64_t value, unsigned bits)
{
    return (int64_t)value == sign_extend(value, bits);
}

ALWAYS_INLINE uint64_t field_insert(const InstructionField *field, uint64_t instruction, uint64_t value,
                                    unsigned shift)
{
    if (field->negative != NEGATIVE_AS_IS) {
        bool is_negative = (int64_t)value < 0;
        instruction &= ~((uint64_t)1 << field->positive_bit);
        instruction |= (uint64_t)!is_negative << field->positive_bit;
        value = !is_negative ? value : field->negative == NEGATIVE_INVERTED ? ~value : -value;
    }
#pragma GCC unroll 8
    for (unsigned i = 0; i < MAX_BIT_RUNS; i++) {
        BitRun run = field->runs[i];
        if (!run.width)
            break;
        uint64_t mask = ((uint64_t)1 << run.width) - 1;
        uint64_t part = (value + (run.is_rounded ? field->rounding : 0)) >> (run.from + shift) & mask;
        instruction = (instruction & ~(mask << run.to)) | part << run.to;
    }
    return instruction;
}

// The operand, sign-extended from its top bit unless it has a separate sign.
static inline int64_t field_extract(const InstructionField *field, uint64_t instruction)
{
    uint64_t value = 0, bits = 1;
    for (const BitRun *run = field->runs; run < field->runs + MAX_BIT_RUNS && run->width; run++) {
        value |= (instruction >> run->to & (((uint64_t)1 << run->width) - 1)) << run->from;
        bits = max_u64(bits, (uint64_t)run->from + run->width);
    }
    if (field->negative == NEGATIVE_AS_IS)
        return sign_extend(value, (unsigned)bits);
    return instruction >> field->positive_bit & 1 ? (int64_t)value : -(int64_t)value;
}
