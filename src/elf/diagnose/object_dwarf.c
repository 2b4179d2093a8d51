#include "elf/diagnose/object_dwarf.h"

#include "base/bisect.h"
#include "base/sort.h"
#include "elf/input/contents.h"
#include "elf/input/object.h"
#include "elf/reloc/reloc.h"

typedef struct {
    DwarfData data;
    const Link *link;
    const InputFile *file;
    VEC(ElfReloc) relocs[DWARF_SECTION_COUNT]; // by rising offset
} ObjectDwarf;

// The file's own definition counts, whichever the link has chosen.
static uint64_t symbol_value(const ObjectDwarf *object, uint32_t index)
{
    const InputFile *file = object->file;
    const ElfSymbol *entry = &file->symbols[index];
    if (index >= file->first_global && symbol_is_common(object->link, entry))
        return address_in_object(file, object_common_section(file, index), 0);
    const InputSection *section = symbol_section(object->link, file, index);
    return section && (section->flags & SHF_ALLOC) ? address_in_object(file, section, entry->value)
                                                   : entry->value;
}

static uint64_t target_of(const ObjectDwarf *object, const ElfReloc *reloc)
{
    return reloc->symbol < object->file->symbol_count
               ? symbol_value(object, reloc->symbol) + (uint64_t)reloc->addend
               : 0;
}

static uint64_t relocate(void *context, DwarfSectionId section, uint64_t offset, uint64_t stored)
{
    const ObjectDwarf *object = context;
    const ElfReloc *relocs = object->relocs[section].items;
    uint32_t count = object->relocs[section].count, index = 0;
    BISECT(index, count, relocs[index].offset < offset);
    if (index == count || relocs[index].offset != offset ||
        relocs[index].symbol >= object->file->symbol_count)
        return stored;
    const ElfReloc *reloc = &relocs[index];
    const RelocSpec *spec = reloc_spec(object->link->target->relocs, reloc->type);
    // Where code can shrink, the distance between two labels is a pair of relocations at one place.
    if (spec->base == BASE_LABEL && index + 1 < count && reloc[1].offset == offset)
        return stored + target_of(object, reloc) - target_of(object, reloc + 1);
    // Some ABIs bias offsets in thread-local storage, and the addend only undoes that.
    if (spec->term == TERM_MODULE_OFFSET && elf_symbol_type(&object->file->symbols[reloc->symbol]) == STT_TLS)
        return symbol_value(object, reloc->symbol);
    return spec->term == TERM_SYMBOL || spec->term == TERM_MODULE_OFFSET ? target_of(object, reloc) : stored;
}

static bool lies_in_file(const InputFile *file, const ElfSection *header)
{
    return header->type != SHT_NOBITS && range_fits(header->offset, header->size, file->bytes.size);
}

// The link keeps no record of a section that it strips.
static InputSection remake_section(const Link *link, const InputFile *file, uint32_t index)
{
    const ElfSection *header = &file->headers[index];
    InputSection section = {file->bytes.data + header->offset, .size = header->size, .file = file->id,
                            .index = index};
    uint64_t alignment;
    if ((header->flags & SHF_COMPRESSED) && read_compression_header(link, header, &section, &alignment))
        section.size = 0;
    bool has_addends = link->target->has_addends;
    for (const ElfSection *table = file->headers; table < file->headers + file->header_count; table++) {
        if (table->type == (has_addends ? SHT_RELA : SHT_REL) && table->info == index &&
            lies_in_file(file, table)) {
            section.relocs = file->bytes.data + table->offset;
            section.reloc_count = (uint32_t)(table->size / elf_reloc_size(link->form, has_addends));
        }
    }
    return section;
}

static int compare_relocs(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const ElfReloc *)a)->offset, ((const ElfReloc *)b)->offset);
}

static void load_section(Link *link, ObjectDwarf *object, DwarfSectionId id, uint32_t index)
{
    // Merging changes the record of a section, but only of one that has no relocations.
    const InputSection *kept = file_section(object->file, index);
    InputSection section = kept && kept->reloc_count ? *kept : remake_section(link, object->file, index);
    const uint8_t *contents = section.data;
    if (section.traits & TRAIT_COMPRESSED) {
        uint8_t *inflated = arena_alloc(link->arena, section.size + 1, 1);
        if (!section_inflate(link, link->worker, &section, inflated))
            return;
        contents = inflated;
    }
    object->data.sections[id] = (Bytes){contents, section.size};
    const ElfReloc *relocs = section_relocs(link, link->worker, &section, contents, section.size);
    VEC_RESERVE(link->arena, &object->relocs[id], section.reloc_count);
    for (uint32_t i = 0; i < section.reloc_count; i++)
        VEC_PUSH(link->arena, &object->relocs[id], relocs[i]);
    sort_stable(link->arena, object->relocs[id].items, section.reloc_count, sizeof(ElfReloc), compare_relocs,
                NULL);
}

const DwarfData *read_object_dwarf(Link *link, const InputFile *file)
{
    ObjectDwarf *object = NEW(link->arena, ObjectDwarf);
    *object = (ObjectDwarf){
        {.big_endian = link->form.big_endian, .relocate = relocate, .context = object}, link, file};
    for (uint32_t i = 1; i < file->header_count; i++) {
        const ElfSection *header = &file->headers[i];
        // Those in groups hold only types.
        if ((header->flags & (SHF_ALLOC | SHF_GROUP)) || !lies_in_file(file, header))
            continue;
        const char *name = name_in_table(file->section_names, header->name);
        for (DwarfSectionId id = 0; name[0] == '.' && id < DWARF_SECTION_COUNT; id++)
            if (id != DWARF_RANGES && id != DWARF_RNGLISTS && !object->data.sections[id].data &&
                same_text(name + 1, dwarf_section_name(id)))
                load_section(link, object, id, i);
    }
    return &object->data;
}
