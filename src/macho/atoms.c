// Finding atoms, symbols and sections, and adding the linker's own.
#include "macho/link.h"

#include "diagnose/report.h"

Atom *macho_atom_at(const MachoFile *file, uint64_t address, uint32_t *offset)
{
    for (uint32_t i = 0; i < file->section_count; i++) {
        const MachoSection *section = &file->sections[i];
        if (section->atom_count && address - section->address < section->size) {
            Atom *atom = section_atom_at(section, address - section->address);
            *offset = (uint32_t)(address - section->address) - atom->offset;
            return atom;
        }
    }
    return NULL;
}

MachoSection *macho_add_section(MachoLink *link, const char *segment_name, const char *name, uint32_t flags,
                                unsigned align_log2, uint32_t atom_count)
{
    MachoSection *section = NEW(link->arena, MachoSection);
    *section = (MachoSection){.align_log2 = (uint8_t)align_log2,
                              .flags = flags,
                              .file = link->internal,
                              .atoms = NEW_ARRAY(link->arena, Atom, atom_count),
                              .atom_count = atom_count};
    memcpy(section->segment_name, segment_name, strnlen(segment_name, MACHO_NAME_SIZE));
    memcpy(section->name, name, strnlen(name, MACHO_NAME_SIZE));
    for (uint32_t i = 0; i < atom_count; i++)
        section->atoms[i] =
            (Atom){.section = section, .flags = ATOM_LIVE | ATOM_ROOT, .align_log2 = section->align_log2};
    VEC_PUSH(link->arena, &link->internal_sections, section);
    return section;
}

MachoSectionList macho_list_sections(const MachoLink *link)
{
    MachoSectionList sections = {0};
    size_t most = link->internal_sections.count;
    VEC_EACH (file, &link->files)
        most += (*file)->section_count;
    VEC_RESERVE(link->arena, &sections, most);
    VEC_EACH (file, &link->files)
        for (uint32_t i = 0; i < (*file)->section_count; i++)
            if ((*file)->sections[i].atom_count)
                sections.items[sections.count++] = &(*file)->sections[i];
    VEC_EACH (section, &link->internal_sections)
        sections.items[sections.count++] = *section;
    return sections;
}

MachoSymbol *macho_find_symbol(const MachoLink *link, const char *name)
{
    uint32_t number =
        interner_find(&link->names, interner_key(&link->names, name, (uint32_t)strlen(name), 0));
    return number ? symbol_by_number(link, number) : NULL;
}

void macho_define_symbol(MachoLink *link, MachoSymbol *symbol, Atom *atom, uint64_t offset)
{
    symbol->kind = MACHO_DEFINED;
    symbol->atom = atom;
    symbol->value = offset;
    symbol->file = link->internal;
    if (atom)
        atom_change_flags(atom, ATOM_NAMED, 0);
    VEC_PUSH(link->arena, &link->internal_symbols, symbol);
}

MachoSymbol *macho_add_local_symbol(MachoLink *link, const char *name, Atom *atom, uint64_t offset)
{
    MachoSymbol *symbol = NEW(link->arena, MachoSymbol);
    symbol->name = name;
    symbol->name_size = (uint32_t)strlen(name);
    macho_define_symbol(link, symbol, atom, offset);
    return symbol;
}

MachoOutput *macho_find_output(const MachoLink *link, const char *segment_name, const char *name)
{
    VEC_EACH (output, &link->outputs)
        if (same_text((*output)->name, name) && same_text((*output)->segment_name, segment_name))
            return *output;
    return NULL;
}

MachoSegment *macho_find_segment(const MachoLink *link, const char *name)
{
    VEC_EACH (segment, &link->segments)
        if (same_text(segment->name, name))
            return segment;
    return NULL;
}

const char *macho_display_name(const MachoLink *link, Arena *arena, const char *name)
{
    return styled_name(arena, (NameStyle){link->options->common->demangle, true}, name);
}
