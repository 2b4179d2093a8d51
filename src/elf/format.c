#include "elf/format.h"

// Each record's layout is written once, as a walk that either loads or stores its fields.
typedef struct {
    ElfForm form;
    const uint8_t *from;
    uint8_t *to;
    bool encodes;
} Codec;

ALWAYS_INLINE uint64_t transfer(Codec *codec, uint64_t value, unsigned size)
{
    if (!codec->encodes) {
        value = load_uint(codec->from, size, codec->form.big_endian);
        codec->from += size;
    } else {
        store_uint(codec->to, value, size, codec->form.big_endian);
        codec->to += size;
    }
    return value;
}

#define FIELD(field) ((field) = (__typeof__(field))transfer(&codec, field, sizeof(field)))
#define WORD(field) ((field) = transfer(&codec, field, elf_word_size(codec.form)))

static ElfHeader walk_header(Codec codec, ElfHeader header)
{
    for (int i = 0; i < EI_NIDENT; i++)
        FIELD(header.ident[i]);
    FIELD(header.type);
    FIELD(header.machine);
    FIELD(header.version);
    WORD(header.entry);
    WORD(header.program_headers);
    WORD(header.section_headers);
    FIELD(header.flags);
    FIELD(header.header_size);
    FIELD(header.program_header_size);
    FIELD(header.program_header_count);
    FIELD(header.section_header_size);
    FIELD(header.section_count);
    FIELD(header.section_names_index);
    return header;
}

ALWAYS_INLINE ElfSection walk_section(Codec codec, ElfSection section)
{
    FIELD(section.name);
    FIELD(section.type);
    WORD(section.flags);
    WORD(section.address);
    WORD(section.offset);
    WORD(section.size);
    FIELD(section.link);
    FIELD(section.info);
    WORD(section.alignment);
    WORD(section.entry_size);
    return section;
}

static ElfSegment walk_segment(Codec codec, ElfSegment segment)
{
    FIELD(segment.type);
    if (codec.form.is_64)
        FIELD(segment.flags);
    WORD(segment.offset);
    WORD(segment.address);
    WORD(segment.load_address);
    WORD(segment.file_size);
    WORD(segment.memory_size);
    if (!codec.form.is_64)
        FIELD(segment.flags);
    WORD(segment.alignment);
    return segment;
}

ALWAYS_INLINE ElfSymbol walk_symbol(Codec codec, ElfSymbol symbol)
{
    FIELD(symbol.name);
    if (!codec.form.is_64) {
        WORD(symbol.value);
        WORD(symbol.size);
    }
    FIELD(symbol.info);
    FIELD(symbol.other);
    FIELD(symbol.section);
    if (codec.form.is_64) {
        WORD(symbol.value);
        WORD(symbol.size);
    }
    return symbol;
}

ALWAYS_INLINE ElfReloc walk_reloc(Codec codec, bool has_addend, ElfReloc reloc)
{
    unsigned type_bits = codec.form.is_64 ? 32 : 8;
    uint64_t info = (uint64_t)reloc.symbol << type_bits | reloc.type, addend = (uint64_t)reloc.addend;
    WORD(reloc.offset);
    WORD(info);
    if (has_addend)
        WORD(addend);
    reloc.symbol = (uint32_t)(info >> type_bits);
    reloc.type = (uint32_t)(info & (((uint64_t)1 << type_bits) - 1));
    reloc.addend = sign_extend(addend, 8 * elf_word_size(codec.form));
    return reloc;
}

ElfHeader elf_decode_header(ElfForm form, const uint8_t *from)
{
    return walk_header((Codec){form, from, NULL}, (ElfHeader){0});
}

ElfSection elf_decode_section(ElfForm form, const uint8_t *from)
{
    return walk_section((Codec){form, from, NULL}, (ElfSection){0});
}

ElfSegment elf_decode_segment(ElfForm form, const uint8_t *from)
{
    return walk_segment((Codec){form, from, NULL}, (ElfSegment){0});
}

ElfSymbol elf_decode_symbol(ElfForm form, const uint8_t *from)
{
    return walk_symbol((Codec){form, from, NULL}, (ElfSymbol){0});
}

ElfReloc elf_decode_reloc(ElfForm form, bool has_addend, const uint8_t *from)
{
    return walk_reloc((Codec){form, from, NULL}, has_addend, (ElfReloc){0});
}

void elf_encode_header(ElfForm form, const ElfHeader *header, uint8_t *to)
{
    walk_header((Codec){form, NULL, to, true}, *header);
}

void elf_encode_section(ElfForm form, const ElfSection *section, uint8_t *to)
{
    walk_section((Codec){form, NULL, to, true}, *section);
}

void elf_encode_segment(ElfForm form, const ElfSegment *segment, uint8_t *to)
{
    walk_segment((Codec){form, NULL, to, true}, *segment);
}

void elf_encode_foreign_symbol(ElfForm form, const ElfSymbol *symbol, uint8_t *to)
{
    walk_symbol((Codec){form, NULL, to, true}, *symbol);
}

void elf_encode_foreign_reloc(ElfForm form, bool has_addend, const ElfReloc *reloc, uint8_t *to)
{
    walk_reloc((Codec){form, NULL, to, true}, has_addend, *reloc);
}

ElfHeader elf_new_header(ElfForm form, uint16_t type, uint16_t machine)
{
    return (ElfHeader){.ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, form.is_64 ? ELFCLASS64 : ELFCLASS32,
                                 form.big_endian ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT},
                       .type = type,
                       .machine = machine,
                       .version = EV_CURRENT,
                       .header_size = (uint16_t)elf_header_size(form),
                       .section_header_size = (uint16_t)elf_section_size(form)};
}
