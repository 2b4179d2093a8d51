// ELF records in the one form that the linker works in: ELF64, host byte order, explicit addends.
// They have alignment 1 because they are used where they lie, and archive members are 2-aligned.
#pragma once

#include "base/bytes.h"
#include "base/elf_abi.h"

#define IN_PLACE __attribute__((packed, may_alias))

typedef struct IN_PLACE {
    uint8_t ident[EI_NIDENT];
    uint16_t type, machine;
    uint32_t version;
    uint64_t entry, program_headers, section_headers;
    uint32_t flags;
    uint16_t header_size, program_header_size, program_header_count;
    uint16_t section_header_size, section_count, section_names_index;
} ElfHeader;

typedef struct IN_PLACE {
    uint32_t name, type;
    uint64_t flags, address, offset, size;
    uint32_t link, info;
    uint64_t alignment, entry_size;
} ElfSection;

typedef struct IN_PLACE {
    uint32_t type, flags;
    uint64_t offset, address, load_address, file_size, memory_size, alignment;
} ElfSegment;

typedef struct IN_PLACE {
    uint32_t name;
    uint8_t info, other;
    uint16_t section;
    uint64_t value, size;
} ElfSymbol;

typedef struct IN_PLACE {
    uint64_t offset;
#if HOST_IS_BIG_ENDIAN
    uint32_t symbol, type;
#else
    uint32_t type, symbol;
#endif
    int64_t addend;
} ElfReloc;

_Static_assert(sizeof(ElfHeader) == 64 && sizeof(ElfSection) == 64 && sizeof(ElfSegment) == 56 &&
                   sizeof(ElfSymbol) == 24 && sizeof(ElfReloc) == 24,
               "records match the ELF64 file layout");

// A file's class and byte order.
typedef struct {
    bool is_64, big_endian;
} ElfForm;

static inline unsigned elf_word_size(ElfForm form)
{
    return form.is_64 ? 8 : 4;
}

static inline unsigned elf_header_size(ElfForm form)
{
    return form.is_64 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
}

static inline unsigned elf_section_size(ElfForm form)
{
    return form.is_64 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
}

static inline unsigned elf_segment_size(ElfForm form)
{
    return form.is_64 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
}

static inline unsigned elf_symbol_size(ElfForm form)
{
    return form.is_64 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

static inline unsigned elf_reloc_size(ElfForm form, bool has_addend)
{
    return elf_word_size(form) * (has_addend ? 3 : 2);
}

// Whether records of this form can be used where they lie.
static inline bool elf_form_is_native(ElfForm form)
{
    return form.is_64 && form.big_endian == HOST_IS_BIG_ENDIAN;
}

static inline unsigned elf_symbol_binding(const ElfSymbol *symbol)
{
    return symbol->info >> 4;
}

static inline unsigned elf_symbol_type(const ElfSymbol *symbol)
{
    return symbol->info & 0xf;
}

static inline unsigned elf_symbol_visibility(const ElfSymbol *symbol)
{
    return symbol->other & 3;
}

static inline uint8_t elf_symbol_info(unsigned binding, unsigned type)
{
    return (uint8_t)(binding << 4 | type);
}

// A header with no tables yet.
ElfHeader elf_new_header(ElfForm form, uint16_t type, uint16_t machine);

// Conversions between a file's form and the working form. Callers check the bounds.
ElfHeader elf_decode_header(ElfForm form, const uint8_t *from);
ElfSection elf_decode_section(ElfForm form, const uint8_t *from);
ElfSegment elf_decode_segment(ElfForm form, const uint8_t *from);
ElfSymbol elf_decode_symbol(ElfForm form, const uint8_t *from);
ElfReloc elf_decode_reloc(ElfForm form, bool has_addend, const uint8_t *from);
void elf_encode_header(ElfForm form, const ElfHeader *header, uint8_t *to);
void elf_encode_section(ElfForm form, const ElfSection *section, uint8_t *to);
void elf_encode_segment(ElfForm form, const ElfSegment *segment, uint8_t *to);
void elf_encode_foreign_symbol(ElfForm form, const ElfSymbol *symbol, uint8_t *to);
void elf_encode_foreign_reloc(ElfForm form, bool has_addend, const ElfReloc *reloc, uint8_t *to);

static inline void elf_encode_symbol(ElfForm form, const ElfSymbol *symbol, uint8_t *to)
{
    if (elf_form_is_native(form))
        memcpy(to, symbol, sizeof *symbol);
    else
        elf_encode_foreign_symbol(form, symbol, to);
}

static inline void elf_encode_reloc(ElfForm form, bool has_addend, const ElfReloc *reloc, uint8_t *to)
{
    if (elf_form_is_native(form) && has_addend)
        memcpy(to, reloc, sizeof *reloc);
    else
        elf_encode_foreign_reloc(form, has_addend, reloc, to);
}

static inline void elf_encode_word(ElfForm form, uint64_t value, uint8_t *to)
{
    store_uint(to, value, elf_word_size(form), form.big_endian);
}

#define SHT_LLVM_ADDRSIG 0x6fff4c03
#define SHT_LLVM_DEPENDENT_LIBRARIES 0x6fff4c04
#define SHT_LLVM_CALL_GRAPH_PROFILE 0x6fff4c09
#define VERSION_HIDDEN 0x8000
