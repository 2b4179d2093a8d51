#include "pe/diagnose/object_dwarf.h"

#include "base/bisect.h"
#include "base/sort.h"
#include "diagnose/explain.h"
#include "pe/arch/target.h"
#include "pe/input/object.h"
#include "pe/select/sections.h"

typedef struct {
    DwarfData data;
    const PeLink *link;
    const PeFile *file;
    VEC(CoffReloc) relocs[DWARF_SECTION_COUNT]; // by rising offset
} ObjectDwarf;

static uint64_t relocate(void *context, DwarfSectionId section, uint64_t offset, uint64_t stored)
{
    const ObjectDwarf *object = context;
    const CoffReloc *relocs = object->relocs[section].items;
    uint32_t count = object->relocs[section].count, index = 0;
    BISECT(index, count, relocs[index].offset < offset);
    uint32_t number = index < count && relocs[index].offset == offset
                          ? pe_section_of_record(object->file, relocs[index].symbol)
                          : 0;
    if (!number)
        return stored;
    stored += pe_record(object->file, relocs[index].symbol).value;
    return pe_is_address(pe_reloc_spec(object->link->target, relocs[index].type))
               ? object_address(number, stored)
               : stored;
}

static int compare_relocs(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const CoffReloc *)a)->offset, ((const CoffReloc *)b)->offset);
}

const DwarfData *pe_read_object_dwarf(const PeLink *link, PeFile *file)
{
    Arena *arena = link->arena;
    ObjectDwarf *object = NEW(arena, ObjectDwarf);
    *object = (ObjectDwarf){{.relocate = relocate, .context = object}, link, file};
    for (DwarfSectionId kind = 0; kind < DWARF_SECTION_COUNT; kind++) {
        uint32_t number = pe_find_section(arena, file, arena_format(arena, ".%s", dwarf_section_name(kind)));
        number = number ? number
                        : pe_find_section(arena, file, arena_format(arena, ".z%s", dwarf_section_name(kind)));
        const PeSection *section = number ? pe_read_section(link->worker, file, number) : NULL;
        if (!section || !section->bytes)
            continue;
        object->data.sections[kind] = (Bytes){section->bytes, section->size};
        for (uint32_t i = 0; i < section->reloc_count; i++)
            VEC_PUSH(arena, &object->relocs[kind], section->relocs[i]);
        sort_stable(arena, object->relocs[kind].items, section->reloc_count, sizeof(CoffReloc),
                    compare_relocs, NULL);
    }
    return &object->data;
}
