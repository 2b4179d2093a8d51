#include "elf/input/small_object.h"

#include "elf/target.h"

enum { SYMBOLS = 1, NAMES, DATA = SMALL_OBJECT_DATA };

static uint32_t add_name(Arena *arena, TextBuffer *names, const char *name)
{
    uint32_t offset = names->count;
    text_append(arena, names, name, strlen(name) + 1);
    return offset;
}

Bytes make_small_object(const Link *link, SmallObject object)
{
    Arena *arena = link->arena;
    ElfForm form = link->form;
    Bytes data = object.data ? *object.data : (Bytes){0};
    uint16_t section_count = 1 + (object.data ? DATA : NAMES);
    uint64_t symbol_size = elf_symbol_size(form),
             symbols_size = (1 + (uint64_t)object.symbol_count) * symbol_size;
    uint64_t headers_at = elf_header_size(form);
    uint64_t symbols_at = headers_at + (uint64_t)section_count * elf_section_size(form);

    TextBuffer names = {0};
    add_name(arena, &names, "");
    ElfSection sections[] = {
        [SYMBOLS] = {add_name(arena, &names, ".symtab"), SHT_SYMTAB, .offset = symbols_at,
                     .size = symbols_size, .link = NAMES, .info = 1, .alignment = elf_word_size(form),
                     .entry_size = symbol_size},
        [NAMES] = {0, SHT_STRTAB, .offset = symbols_at + symbols_size},
        [DATA] = {0, SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, .size = data.size},
    };
    sections[NAMES].name = add_name(arena, &names, ".strtab");
    sections[DATA].name = add_name(arena, &names, ".data");
    uint8_t *symbols = NEW_ARRAY(arena, uint8_t, symbols_size);
    for (size_t i = 0; i < object.symbol_count; i++) {
        ElfSymbol entry = object.symbols[i].entry;
        entry.name = add_name(arena, &names, object.symbols[i].name);
        elf_encode_symbol(form, &entry, symbols + (i + 1) * symbol_size);
    }
    sections[NAMES].size = names.count;
    sections[DATA].offset = sections[NAMES].offset + names.count;

    ElfHeader header = elf_new_header(form, ET_REL, link->target->machine);
    header.flags = object.elf_flags;
    header.section_headers = headers_at;
    header.section_count = section_count;
    header.section_names_index = NAMES;
    uint8_t *bytes = NEW_ARRAY(arena, uint8_t, sections[DATA].offset + data.size);
    elf_encode_header(form, &header, bytes);
    for (size_t i = 0; i < section_count; i++)
        elf_encode_section(form, &sections[i], bytes + headers_at + i * elf_section_size(form));
    memcpy(bytes + symbols_at, symbols, symbols_size);
    memcpy(bytes + sections[NAMES].offset, names.items, names.count);
    if (data.size)
        memcpy(bytes + sections[DATA].offset, data.data, data.size);
    return (Bytes){bytes, sections[DATA].offset + data.size};
}
