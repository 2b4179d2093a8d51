#include "pe/synthetic/internal.h"

#include "pe/resolve/symbols.h"

void pe_add_internal_file(PeLink *link)
{
    link->internal = NEW(link->arena, PeFile);
    *link->internal = (PeFile){link->file_count, PE_FILE_INTERNAL, .path = "<internal>"};
    VEC_PUSH(link->arena, &link->files, link->internal);
}

PeSection *pe_new_section(PeLink *link, PeGroup group, const char *name, uint32_t alignment)
{
    PeFile *file = link->internal;
    PeSection *section = NEW(link->arena, PeSection);
    *section = (PeSection){.name = name,
                           .file = file,
                           .flags = pe_group_info(group)->flags,
                           .state = PE_SECTION_LIVE,
                           .number = file->kept.count,
                           .group = (uint8_t)group,
                           .alignment = (uint8_t)__builtin_ctz(alignment)};
    VEC_PUSH(link->arena, &file->kept, section);
    return section;
}

PeSection *pe_new_table(PeLink *link, PeGroup group, const char *name, uint32_t alignment, uint32_t size)
{
    PeSection *section = pe_new_section(link, group, name, alignment);
    section->bytes = arena_alloc(link->arena, size, sizeof(uint64_t));
    section->size = size;
    return section;
}

PeBuilder *pe_new_builder(PeLink *link, PeGroup group, const char *name, uint32_t alignment)
{
    PeBuilder *builder = NEW(link->arena, PeBuilder);
    *builder = (PeBuilder){link, pe_new_section(link, group, name, alignment)};
    return builder;
}

PeSymbolId pe_here(PeBuilder *builder)
{
    return pe_anchor(builder->link, builder->section, builder->bytes.count);
}

void pe_put_bytes(PeBuilder *builder, const void *bytes, size_t size)
{
    text_append(builder->link->arena, &builder->bytes, bytes, size);
    builder->section->bytes = (const uint8_t *)builder->bytes.items;
    builder->section->size = builder->bytes.count;
}

void pe_put_number(PeBuilder *builder, uint64_t value, unsigned size)
{
    uint8_t field[sizeof value];
    store_uint(field, value, sizeof value, false);
    pe_put_bytes(builder, field, size);
}

void pe_put_text(PeBuilder *builder, const char *text)
{
    pe_put_bytes(builder, text, strlen(text));
    pe_put_number(builder, 0, 2 - builder->bytes.count % 2);
}

// Each relocation gets an entry of its own in the file's symbols.
static void add_reloc(PeBuilder *builder, uint32_t offset, uint16_t type, PeSymbolId target)
{
    PeLink *link = builder->link;
    PeSection *section = builder->section;
    VEC_PUSH(link->arena, &builder->relocs, (CoffReloc){offset, link->internal_symbols.count, type});
    VEC_PUSH(link->arena, &link->internal_symbols, target);
    link->internal->globals = link->internal_symbols.items;
    link->internal->symbol_count = link->internal_symbols.count;
    section->relocs = builder->relocs.items;
    section->reloc_count = builder->relocs.count;
    if (pe_is_address(pe_reloc_spec(link->target, type)))
        section->state |= PE_SECTION_REBASED;
}

void pe_put_address(PeBuilder *builder, PeSymbolId target, uint64_t addend)
{
    const PeTarget *machine = builder->link->target;
    add_reloc(builder, builder->bytes.count, machine->address_reloc, target);
    pe_put_number(builder, addend, machine->word_size);
}

void pe_put_rva(PeBuilder *builder, PeSymbolId target, uint32_t addend)
{
    add_reloc(builder, builder->bytes.count, builder->link->target->rva_reloc, target);
    pe_put_number(builder, addend, 4);
}

void pe_put_code(PeBuilder *builder, const PeCode *code, PeSymbolId first, PeSymbolId second)
{
    for (unsigned i = 0; i < code->hole_count; i++)
        add_reloc(builder, builder->bytes.count + code->holes[i].offset, code->holes[i].type,
                  code->holes[i].operand ? second : first);
    pe_put_bytes(builder, code->bytes, code->size);
}
