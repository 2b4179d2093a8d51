#include "elf/input/binary.h"

#include "elf/target.h"

enum { DATA = 1, SYMBOLS, NAMES, HEADER_COUNT };
enum { SYMBOL_COUNT = 4 };

static uint32_t add_name(Arena *arena, TextBuffer *names, const char *name)
{
    uint32_t offset = names->count;
    text_append(arena, names, name, strlen(name) + 1);
    return offset;
}

static uint32_t add_symbol_name(Arena *arena, TextBuffer *names, const char *path, const char *suffix)
{
    char *name = arena_format(arena, "_binary_%s_%s", path, suffix);
    for (char *c = name; *c; c++)
        if (!(*c >= '0' && *c <= '9') && !((*c | 0x20) >= 'a' && (*c | 0x20) <= 'z'))
            *c = '_';
    return add_name(arena, names, name);
}

const MappedFile *wrap_binary_file(Link *link, const MappedFile *file)
{
    Arena *arena = link->arena;
    ElfForm form = link->form;
    uint64_t size = file->bytes.size;
    TextBuffer names = {0};
    add_name(arena, &names, "");
    uint8_t global = elf_symbol_info(STB_GLOBAL, STT_NOTYPE);
    ElfSymbol symbols[SYMBOL_COUNT] = {{0}};
    symbols[1] = (ElfSymbol){add_symbol_name(arena, &names, file->path, "start"), global, 0, DATA, 0};
    symbols[2] = (ElfSymbol){add_symbol_name(arena, &names, file->path, "end"), global, 0, DATA, size};
    symbols[3] = (ElfSymbol){add_symbol_name(arena, &names, file->path, "size"), global, 0, SHN_ABS, size};
    uint32_t data_name = add_name(arena, &names, ".data");

    uint64_t table = elf_header_size(form);
    uint64_t symbols_at = table + (uint64_t)HEADER_COUNT * elf_section_size(form);
    uint64_t names_at = symbols_at + (uint64_t)SYMBOL_COUNT * elf_symbol_size(form);
    uint64_t data_at = names_at + names.count;
    const ElfSection sections[HEADER_COUNT] = {
        [DATA] = {data_name, SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, .offset = data_at, .size = size},
        [SYMBOLS] = {0, SHT_SYMTAB, .offset = symbols_at, .size = names_at - symbols_at, .link = NAMES,
                     .info = 1},
        [NAMES] = {0, SHT_STRTAB, .offset = names_at, .size = names.count},
    };
    ElfHeader header = elf_new_header(form, ET_REL, link->target->machine);
    header.section_headers = table;
    header.section_count = HEADER_COUNT;
    header.section_names_index = NAMES;

    uint8_t *object = NEW_ARRAY(arena, uint8_t, data_at + size);
    elf_encode_header(form, &header, object);
    for (size_t i = 0; i < HEADER_COUNT; i++)
        elf_encode_section(form, &sections[i], object + table + i * elf_section_size(form));
    for (size_t i = 0; i < SYMBOL_COUNT; i++)
        elf_encode_symbol(form, &symbols[i], object + symbols_at + i * elf_symbol_size(form));
    memcpy(object + names_at, names.items, names.count);
    memcpy(object + data_at, file->bytes.data, size);

    MappedFile *wrapped = NEW(arena, MappedFile);
    *wrapped = (MappedFile){file->path, {object, data_at + size}, file->identity};
    return wrapped;
}
