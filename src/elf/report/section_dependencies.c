// --print-dependencies: which section uses which, across files.
#include "elf/input/contents.h"
#include "elf/report/questions.h"
#include "elf/resolve/symbols.h"

static const char *section_label(const Link *link, const InputFile *file, const InputSection *section)
{
    const char *name = file_display_name(link->arena, file);
    return section ? arena_format(link->arena, "%s:(%s)", name, section_name(link, section)) : name;
}

// `last_user` is by SymbolId, so that a section lists each symbol once.
static void print_section(Link *link, const InputSection *section, const InputSection **last_user)
{
    const InputFile *file = link->files[section->file];
    const ElfReloc *relocs = section_relocs(link, link->worker, section, section->data, section->size);
    for (uint32_t i = 0; i < section->reloc_count; i++) {
        uint32_t index = relocs[i].symbol;
        if (index < file->first_global || index >= file->symbol_count)
            continue;
        SymbolId id = file_global(file, index);
        const InputFile *owner;
        if (last_user[id] == section || !symbol_definition(link, id, &owner) || owner == file)
            continue;
        last_user[id] = section;
        text_format(link->arena, &link->worker->runtime->printed, "%s\t%s\t%c\t%s\n",
                    section_label(link, file, section),
                    section_label(link, owner, link->defining_sections[id]),
                    elf_symbol_binding(&file->symbols[index]) == STB_WEAK ? 'w' : 'u',
                    symbol_display_name(link, link->arena, id));
    }
}

void print_dependencies(Link *link)
{
    const InputSection **last_user = NEW_ARRAY(link->arena, const InputSection *, link->names.limit);
    text_format(link->arena, &link->worker->runtime->printed, "# user\tdefiner\tusual or weak\tsymbol\n");
    VEC_EACH (file, &link->objects) {
        for (uint32_t i = 0; i < (*file)->section_count; i++) {
            const InputSection *section = &(*file)->sections[i];
            if (section->reloc_count && section_is_live(section) && (section->flags & SHF_ALLOC))
                print_section(link, section, last_user);
        }
    }
}
