// Small pieces of x86-64 code beside a loaded image, through which it reaches what lies far away.
#pragma once

#include "base/bytes.h"

#define STUB_SIZE 48

void write_jump_stub(uint8_t *stub, uint64_t target);

// Calls `target` with `value` as its argument number `position`, from 1 to 3, and zeros in those after the
// first `given` and before that.
void write_binding_stub(uint8_t *stub, uint64_t target, unsigned given, unsigned position, uint64_t value);

// An instruction with a 32-bit displacement that cannot reach its target.
typedef struct {
    Bytes code;       // as the object has it, from a place where an instruction starts
    uint8_t *output;  // the copy of `code` that will be loaded
    uint64_t address; // that it will have
    uint64_t field;   // the displacement's offset in it
    uint64_t distance;
} FarOperand;

// Rewrites the instruction to go through the stub. False if it is of a form for which that cannot be done.
bool reach_through_stub(const FarOperand *operand, uint8_t *stub);
