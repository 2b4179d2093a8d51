#include "elf/input/binary.h"

#include "elf/input/small_object.h"

static NamedSymbol symbol_for(Arena *arena, const char *path, const char *suffix, uint16_t section,
                              uint64_t value)
{
    char *name = arena_format(arena, "_binary_%s_%s", path, suffix);
    for (char *c = name; *c; c++)
        if (!(*c >= '0' && *c <= '9') && !((*c | 0x20) >= 'a' && (*c | 0x20) <= 'z'))
            *c = '_';
    return (NamedSymbol){
        name, {.info = elf_symbol_info(STB_GLOBAL, STT_NOTYPE), .section = section, .value = value}};
}

const MappedFile *wrap_binary_file(Link *link, const MappedFile *file)
{
    const NamedSymbol symbols[] = {
        symbol_for(link->arena, file->path, "start", SMALL_OBJECT_DATA, 0),
        symbol_for(link->arena, file->path, "end", SMALL_OBJECT_DATA, file->bytes.size),
        symbol_for(link->arena, file->path, "size", SHN_ABS, file->bytes.size),
    };
    MappedFile *wrapped = NEW(link->arena, MappedFile);
    *wrapped = (MappedFile){file->path,
                            make_small_object(link, (SmallObject){symbols, COUNT_OF(symbols), &file->bytes}),
                            file->identity};
    return wrapped;
}
