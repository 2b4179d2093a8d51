// After the opcode maps in appendix A of Intel's manual, volume 2.
#include "elf/load/instruction.h"

#include "base/reader.h"

#define LONGEST_INSTRUCTION 15

// What follows each opcode:
//   .  nothing      m  ModRM                b  1 byte          B  ModRM and 1 byte
//   w  2 bytes      e  3 bytes              d  4 bytes         a  an address
//   z  2 or 4 bytes, by the operand size    Z  ModRM and that  v  2, 4 or 8 bytes
//   t  ModRM, and 1 byte if it is TEST      T  likewise, with z
//   p  it is a prefix                       x  it is invalid, or an escape
static const char one_byte_forms[] = "mmmmbzxxmmmmbzxx"
                                     "mmmmbzxxmmmmbzxx"
                                     "mmmmbzpxmmmmbzpx"
                                     "mmmmbzpxmmmmbzpx"
                                     "pppppppppppppppp"
                                     "................"
                                     "xxxmppppzZbB...."
                                     "bbbbbbbbbbbbbbbb"
                                     "BZxBmmmmmmmmmmmm"
                                     "..........x....."
                                     "aaaa....bz......"
                                     "bbbbbbbbvvvvvvvv"
                                     "BBw.xxBZe.w..bx."
                                     "mmmmxxx.mmmmmmmm"
                                     "bbbbbbbbddxb...."
                                     "p.pp..tT......mm";
static const char two_byte_forms[] = "mmmmx.....x.xm.B"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmxxxxmmmmmmmm"
                                     "......x.xxxxxxxx"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "BBBBmmm.mmmmmmmm"
                                     "dddddddddddddddd"
                                     "mmmmmmmmmmmmmmmm"
                                     "...mBmxx...mBmmm"
                                     "mmmmmmmmmmBmmmmm"
                                     "mmBmBBBm........"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm";

_Static_assert(sizeof one_byte_forms == 257 && sizeof two_byte_forms == 257, "a form for each opcode");

enum { ESCAPE = 0x0f, EVEX = 0x62, VEX3 = 0xc4, VEX2 = 0xc5, REX2 = 0xd5, POP_OR_XOP = 0x8f };

static uint8_t next_byte(Reader *reader)
{
    return (uint8_t)read_uint(reader, 1);
}

static void read_rex(Instruction *instruction, uint8_t bits)
{
    instruction->is_wide = bits & 0x08;
    instruction->extends_register = bits & 0x04;
    instruction->extends_base = bits & 0x01;
}

// Returns the first byte that is not one. A REX prefix counts only if it is the last.
static uint8_t read_prefixes(Reader *reader, Instruction *instruction)
{
    for (;;) {
        uint8_t byte = next_byte(reader);
        if (one_byte_forms[byte] != 'p')
            return byte;
        read_rex(instruction, (byte & 0xf0) == 0x40 ? byte : 0);
        instruction->has_short_operand |= byte == 0x66;
        instruction->has_short_address |= byte == 0x67;
    }
}

// These prefixes store their register bits inverted.
static void read_vector_prefix(Reader *reader, Instruction *instruction, uint8_t kind)
{
    uint8_t first = next_byte(reader), second = kind == VEX2 ? first : next_byte(reader);
    instruction->map = kind == VEX2 ? 1 : first & (kind == EVEX ? 0x07 : 0x1f);
    instruction->extends_base = kind != VEX2 && !(first & 0x20);
    instruction->second_register = (uint8_t)(~second >> 3 & 7);
    if (kind == EVEX)
        next_byte(reader);
}

// Returns the opcode's form.
static char read_opcode(Reader *reader, Instruction *instruction)
{
    uint8_t byte = read_prefixes(reader, instruction);
    if (byte == VEX2 || byte == VEX3 || byte == EVEX) {
        read_vector_prefix(reader, instruction, byte);
        if (!instruction->map)
            return 'x';
        byte = next_byte(reader);
    } else if (byte == REX2) {
        uint8_t bits = next_byte(reader);
        read_rex(instruction, (uint8_t)(bits | (bits >> 4 & 0x05)));
        instruction->map = bits >> 7;
        byte = next_byte(reader);
    } else if (byte == ESCAPE) {
        byte = next_byte(reader);
        instruction->map = byte == 0x38 ? 2 : byte == 0x3a ? 3 : 1;
        byte = instruction->map == 1 ? byte : next_byte(reader);
    }
    instruction->opcode = byte;
    static const char by_map[] = "xxmBxmm";
    if (instruction->map > 1)
        return by_map[instruction->map < strlen(by_map) ? instruction->map : 0];
    return (instruction->map ? two_byte_forms : one_byte_forms)[byte];
}

// Returns the register field.
static unsigned read_modrm(Reader *reader)
{
    uint8_t modrm = next_byte(reader);
    unsigned mode = modrm >> 6, base = mode != 3 && (modrm & 7) == 4 ? next_byte(reader) & 7 : modrm & 7;
    reader_skip(reader, mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
    return modrm >> 3 & 7;
}

static unsigned immediate_size(const Instruction *instruction, char form, unsigned register_field)
{
    unsigned operand = instruction->has_short_operand && !instruction->is_wide ? 2 : 4;
    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'd':
        return 4;
    case 'a':
        return instruction->has_short_address ? 4 : 8;
    case 'z':
    case 'Z':
        return operand;
    case 'v':
        return instruction->is_wide ? 8 : operand;
    case 't':
        return register_field < 2;
    case 'T':
        return register_field < 2 ? operand : 0;
    default:
        return 0;
    }
}

bool decode_instruction(Bytes code, Instruction *instruction)
{
    *instruction = (Instruction){0};
    Reader reader = reader_over((Bytes){code.data, min_u64(code.size, LONGEST_INSTRUCTION)}, false);
    char form = read_opcode(&reader, instruction);
    unsigned register_field = 0;
    if (strchr("mBZtT", form)) {
        instruction->modrm_at = (uint8_t)(reader.next - code.data);
        register_field = read_modrm(&reader);
    }
    reader_skip(&reader, immediate_size(instruction, form, register_field));
    instruction->length = (uint8_t)(reader.next - code.data);
    bool is_xop = !instruction->map && instruction->opcode == POP_OR_XOP && register_field;
    return !reader.overrun && form != 'x' && form != 'p' && !is_xop;
}
