// Relocations, described as data. A relocation's value is TERM + addend - BASE, stored in a field.
// One row of an architecture's table drives scanning, applying, range checks and messages.
#pragma once

#include "elf/reloc/field.h"
#include "elf/target.h"

typedef enum {
    TERM_UNSUPPORTED,
    TERM_NONE,
    TERM_SYMBOL,
    TERM_CALL, // the symbol, or its PLT entry if it needs one
    TERM_GOT_ENTRY,
    TERM_GOT, // the address of _GLOBAL_OFFSET_TABLE_
    TERM_SIZE,
    // The rest are for thread-local symbols only.
    TERM_THREAD_OFFSET, // from the thread pointer
    TERM_NEGATED_THREAD_OFFSET,
    TERM_MODULE_OFFSET, // from the start of the module's block
    TERM_OFFSET_ENTRY,  // initial-exec: a GOT entry with the thread offset
    TERM_NEGATED_OFFSET_ENTRY,
    TERM_PAIR_ENTRY,   // general-dynamic: two with the module and the module offset
    TERM_MODULE_ENTRY, // local-dynamic: the pair for this module's block
    TERM_DESCRIPTOR_ENTRY,
    TERM_DESCRIPTOR_CALL, // only marks an instruction
} RelocTerm;

typedef enum {
    BASE_NONE,
    BASE_PLACE,
    BASE_GOT,
    BASE_PAGE, // the start of the place's 4 KiB; also for the low bits of an address, which loading keeps
    BASE_WORD, // the place, rounded down to 4 bytes
    BASE_GOT_PAGE,
    BASE_LABEL, // another relocation subtracts it
} RelocBase;

typedef enum {
    CHECK_NONE,
    CHECK_SIGNED,
    CHECK_UNSIGNED,
    CHECK_EITHER,
    CHECK_WRAPPING, // the rest of a 32-bit address is all zeros or all ones, as real-mode code in a ROM needs
} RelocCheck;

typedef struct {
    char name[40]; // not a pointer, which the loader would have to relocate
    uint8_t term;  // RelocTerm
    uint8_t base;  // RelocBase
    uint8_t size;  // of the field, in bytes
    uint8_t check; // RelocCheck
    // For instructions.
    uint8_t field;   // index of its InstructionField; 0 for plain data
    uint8_t bits;    // how many the value may have; 0 for as many as its size has
    uint8_t shift;   // the field takes the value's bits from this one up
    uint8_t special; // if not 0, the architecture's own hooks are asked first
} RelocSpec;

// Relocations for a stretch of one input section: all of it, or one record of an .eh_frame.
struct RelocRun {
    const InputFile *file;
    InputSection *section;
    const ElfReloc *relocs;
    uint32_t count;
    const uint8_t *input; // the stretch as the object has it
    uint64_t start, size; // of the stretch in the section
    // For applying.
    uint8_t *output; // a copy of the stretch
    uint64_t address;
};

struct RelocHooks {
    const RelocSpec *specs; // by type
    uint32_t spec_count;
    // Marks what the relocations reach, and records what their symbols need. Reports what cannot be linked.
    void (*scan)(const Link *link, Worker *worker, const RelocRun *run);
    // For a loaded section, once scanned.
    void (*apply)(const Link *link, Worker *worker, const RelocRun *run);
    // For a section that is not loaded, and so never scanned. References to dead code get `dead_value`.
    void (*apply_unloaded)(const Link *link, Worker *worker, const RelocRun *run, uint64_t dead_value);
    const InstructionField *fields;
};

static inline const RelocSpec *reloc_spec(const RelocHooks *hooks, uint32_t type)
{
    static const RelocSpec unsupported;
    return LIKELY(type < hooks->spec_count) ? &hooks->specs[type] : &unsupported;
}

ALWAYS_INLINE bool reloc_value_fits(const RelocSpec *spec, uint64_t value)
{
    if (spec->check == CHECK_NONE)
        return true;
    uint64_t half = (uint64_t)1 << (8 * spec->size - 1);
    if (spec->check == CHECK_WRAPPING)
        return (uint32_t)(value + 2 * half) < 4 * half;
    return spec->check == CHECK_SIGNED     ? value + half < 2 * half
           : spec->check == CHECK_UNSIGNED ? value < 2 * half
                                           : value + half < 3 * half;
}

static inline unsigned reloc_bits(const RelocSpec *spec)
{
    return spec->bits ? spec->bits : 8U * spec->size;
}

// Stores a value in an instruction. Returns whether it is in range and aligned.
ALWAYS_INLINE bool store_operand(ElfForm form, const InstructionField *fields, const RelocSpec *spec,
                                 uint8_t *code, uint64_t value)
{
    const InstructionField *field = &fields[spec->field];
    if (!form.is_64)
        value = (uint64_t)sign_extend(value, 32);
    uint64_t old = load_uint(code, spec->size, form.big_endian);
    store_uint(code, spec->field ? field_insert(field, old, value, spec->shift) : value, spec->size,
               form.big_endian);
    if (field->alignment && (value & (field->alignment - 1U)))
        return false;
    if (spec->check == CHECK_NONE || (!form.is_64 && reloc_bits(spec) >= 32))
        return true;
    uint64_t half = (uint64_t)1 << (reloc_bits(spec) - 1), rounded = value + field->rounding;
    if (field->negative == NEGATIVE_MAGNITUDE && rounded == -half)
        return false;
    return spec->check == CHECK_SIGNED     ? rounded + half < 2 * half
           : spec->check == CHECK_UNSIGNED ? rounded < 2 * half
                                           : rounded + half < 3 * half;
}

// Messages about one relocation. `format` follows "relocation TYPE against SYMBOL ".
void report_reloc(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc,
                  const char *format, ...) PRINTF_LIKE(5, 6) COLD;
// For an unknown type, or an offset or symbol index that is out of range.
void report_malformed_reloc(const Link *link, Worker *worker, const RelocRun *run,
                            const ElfReloc *reloc) COLD;
void report_overflow(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc,
                     uint64_t value) COLD;
void report_text_relocation(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc,
                            Severity severity) COLD;
void report_needs_pic(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc) COLD;
