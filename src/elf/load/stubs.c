#include "elf/load/stubs.h"

#include "elf/load/instruction.h"

enum { RCX = 1, RDX = 2, RSP = 4, RBP = 5, RSI = 6, RDI = 7 };
enum { OP_MOV_LOAD = 0x8b, OP_LEA = 0x8d, OP_POP = 0x8f, OP_CALL = 0xe8, OP_JUMP = 0xe9, OP_GROUP_5 = 0xff };
enum { GROUP_5_CALL = 2, GROUP_5_JUMP = 4, GROUP_5_PUSH = 6 };

#define PUT(at, code) ((uint8_t *)mempcpy(at, code, sizeof(code) - 1))

static uint8_t *put_word(uint8_t *at, uint64_t value)
{
    store_uint(at, value, 8, false);
    return at + 8;
}

// movabs $value, REGISTER
static uint8_t *put_constant(uint8_t *at, unsigned number, uint64_t value)
{
    at[0] = 0x48;
    at[1] = (uint8_t)(0xb8 + number);
    return put_word(at + 2, value);
}

// `address` is where the instruction will lie.
static void put_branch(uint8_t *at, uint64_t address, uint8_t opcode, uint64_t target)
{
    at[0] = opcode;
    store_le32(at + 1, target - (address + 5));
}

static uint8_t *put_far_jump(uint8_t *at, uint64_t target)
{
    return put_word(PUT(at, "\xff\x25\0\0\0\0"), target); // jmp *0(%rip)
}

#define END_BRANCH "\xf3\x0f\x1e\xfa"

void write_jump_stub(uint8_t *stub, uint64_t target)
{
    put_far_jump(PUT(stub, END_BRANCH), target);
}

void write_binding_stub(uint8_t *stub, uint64_t target, unsigned given, unsigned position, uint64_t value)
{
    static const uint8_t argument_registers[] = {RDI, RSI, RDX, RCX};
    uint8_t *at = PUT(stub, END_BRANCH);
    for (unsigned i = given; i <= position; i++)
        at = put_constant(at, argument_registers[i], i == position ? value : 0);
    put_far_jump(at, target);
}

// One instruction, and the address that its operand means.
typedef struct {
    Instruction shape;
    const uint8_t *input;
    uint8_t *output;
    uint64_t address, target;
    unsigned field;
} Site;

static bool find_site(const FarOperand *operand, Site *site)
{
    for (uint64_t start = 0;; start += site->shape.length) {
        if (!decode_instruction((Bytes){operand->code.data + start, operand->code.size - start},
                                &site->shape))
            return false;
        uint64_t end = start + site->shape.length;
        if (end <= operand->field)
            continue;
        site->input = operand->code.data + start;
        site->output = operand->output + start;
        site->address = operand->address + start;
        site->target = operand->address + end + operand->distance;
        site->field = (unsigned)(operand->field - start);
        return operand->field + 4 <= end;
    }
}

static void aim_at_stub(const Site *site, const uint8_t *stub)
{
    store_le32(site->output + site->field, (uintptr_t)stub - (site->address + site->shape.length));
}

// The branch ends where the instruction did, so that a call returns to the right place.
static void replace_with_branch(const Site *site, uint8_t opcode, const uint8_t *stub)
{
    unsigned padding = site->shape.length - 5U;
    memset(site->output, 0x90, padding);
    put_branch(site->output + padding, site->address + padding, opcode, (uintptr_t)stub);
}

static void jump_back(const Site *site, uint8_t *at)
{
    put_branch(at, (uintptr_t)at, OP_JUMP, site->address + site->shape.length);
}

// The stub steps over the red zone, and borrows a register that no instruction uses unless it names it.
// None of that changes the flags.
static void repeat_with_base_register(const Site *site, unsigned register_field, uint8_t *stub)
{
    unsigned base = RDI;
    while (base == register_field || base == site->shape.second_register)
        base--;
    uint8_t *at = PUT(stub, "\x48\x8d\x64\x24\x80"); // lea -128(%rsp), %rsp
    *at++ = (uint8_t)(0x50 + base);                  // push
    at = put_constant(at, base, site->target);
    memcpy(at, site->input, site->shape.length);
    at[site->shape.modrm_at] = (uint8_t)(0x80 | register_field << 3 | base);
    store_le32(at + site->field, 0);
    at += site->shape.length;
    *at++ = (uint8_t)(0x58 + base);                         // pop
    jump_back(site, PUT(at, "\x48\x8d\xa4\x24\x80\0\0\0")); // lea 128(%rsp), %rsp
    replace_with_branch(site, OP_JUMP, stub);
}

// These move the stack pointer, or do not come back.
static bool reach_for_transfer(const Site *site, unsigned operation, uint8_t *stub)
{
    if (site->shape.has_short_operand || site->shape.modrm_at > 2 || (site->input[0] & 0xfe) == 0x64)
        return false;
    if (operation == GROUP_5_PUSH) {
        // push %rsi; movabs $TARGET, %rsi; mov (%rsi), %rsi; xchg %rsi, (%rsp)
        jump_back(site,
                  PUT(put_constant(PUT(stub, "\x56"), RSI, site->target), "\x48\x8b\x36\x48\x87\x34\x24"));
    } else if (operation == GROUP_5_CALL || operation == GROUP_5_JUMP) {
        // movabs $TARGET, %r11; jmp *(%r11). The ABI lets any call destroy that register.
        (void)PUT(put_word(PUT(stub, "\x49\xbb"), site->target), "\x41\xff\x23");
    } else {
        return false;
    }
    replace_with_branch(site, operation == GROUP_5_CALL ? OP_CALL : OP_JUMP, stub);
    return true;
}

static bool is_relative_branch(const Instruction *shape)
{
    return shape->map ? shape->map == 1 && (shape->opcode & 0xf0) == 0x80
                      : shape->opcode == OP_CALL || shape->opcode == OP_JUMP;
}

// In these, the register field is part of the opcode.
static bool is_group(uint8_t opcode)
{
    return opcode == 0x81 || opcode == 0x83 || opcode == 0xc1 || opcode == 0xd1 || opcode == 0xd3 ||
           opcode == 0xf7;
}

bool reach_through_stub(const FarOperand *operand, uint8_t *stub)
{
    Site site;
    if (!find_site(operand, &site))
        return false;
    const Instruction *shape = &site.shape;
    if (is_relative_branch(shape) && site.field + 4 == shape->length) {
        write_jump_stub(stub, site.target);
        aim_at_stub(&site, stub);
        return true;
    }
    uint8_t modrm = site.input[shape->modrm_at];
    if (!shape->modrm_at || site.field != shape->modrm_at + 1U || (modrm & 0xc7) != RBP ||
        shape->has_short_address)
        return false;
    unsigned register_field = modrm >> 3 & 7;
    uint8_t opcode = shape->map ? 0 : shape->opcode;
    if (opcode == OP_LEA) {
        put_word(stub, site.target);
        site.output[shape->modrm_at - 1] = OP_MOV_LOAD;
        aim_at_stub(&site, stub);
        return true;
    }
    if (opcode == OP_GROUP_5 && register_field >= GROUP_5_CALL)
        return reach_for_transfer(&site, register_field, stub);
    bool names_stack_pointer =
        register_field == RSP && shape->is_wide && !shape->extends_register && !is_group(opcode);
    if (opcode == OP_POP || names_stack_pointer || shape->extends_base)
        return false;
    repeat_with_base_register(&site, register_field, stub);
    return true;
}
