#include "elf/diagnose/places.h"

#include "elf/input/object.h"

InputPlace place_in_section(const Link *link, Arena *arena, const InputSection *section, uint64_t offset)
{
    return (InputPlace){file_display_name(arena, link->files[section->file]), section_name(link, section),
                        offset, .origin = section};
}

InputPlace place_of_definition(const Link *link, Arena *arena, const InputFile *file, uint32_t index)
{
    const ElfSymbol *entry = &file->symbols[index];
    if (file->kind == FILE_OBJECT && file->sections && index >= file->first_global &&
        symbol_is_common(link, entry))
        return place_in_section(link, arena, object_common_section(file, index), 0);
    const InputSection *section = file->sections ? symbol_section(link, file, index) : NULL;
    return section ? place_in_section(link, arena, section, entry->value)
                   : (InputPlace){file_display_name(arena, file)};
}
