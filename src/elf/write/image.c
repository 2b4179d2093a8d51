#include "elf/write/image.h"

#include "elf/arch/machine.h"
#include "elf/layout/layout.h"
#include "elf/relocatable/kept.h"
#include "elf/relocatable/object.h"
#include "elf/resolve/symbols.h"
#include "elf/synthetic/symbol_table.h"

#include <stdlib.h>

OutputSection *append_output_section(Link *link, const char *name, uint32_t type, uint64_t size,
                                     uint64_t alignment, uint64_t entry_size)
{
    OutputSection *output = NEW(link->arena, OutputSection);
    *output = (OutputSection){name,
                              link->outputs.count,
                              type,
                              .file_offset = align_up(link->contents_end, alignment),
                              .size = size,
                              .alignment = alignment,
                              .entry_size = entry_size};
    link->contents_end =
        output->file_offset + size + (link->room_after ? link->room_after(link, output, size) : 0);
    VEC_PUSH(link->arena, &link->outputs, output);
    return output;
}

static uint64_t end_of_segments(const Link *link)
{
    uint64_t end =
        elf_header_size(link->form) + (uint64_t)link->segments.count * elf_segment_size(link->form);
    VEC_EACH (segment, &link->segments)
        if (segment->file_size)
            end = max_u64(end, segment->offset + segment->file_size);
    return end;
}

bool lies_after_segments(const Link *link, const OutputSection *output)
{
    return !(output->flags & SHF_ALLOC) && output->file_offset >= end_of_segments(link);
}

void repack_unloaded_sections(Link *link)
{
    uint64_t end = end_of_segments(link);
    VEC_EACH (output, &link->outputs)
        if (!lies_after_segments(link, *output) && (*output)->type != SHT_NOBITS)
            end = max_u64(end, (*output)->file_offset + (*output)->size);
    VEC_EACH (entry, &link->outputs) {
        OutputSection *output = *entry;
        if (lies_after_segments(link, output)) {
            output->file_offset = align_up(end, max_u64(output->alignment, 1));
            end = output->file_offset + (output->type == SHT_NOBITS ? 0 : output->size);
        }
    }
    link->contents_end = end;
}

// The null symbol and the empty name are zeros, which a gap between parts is anyway.
static void add_symbol_table(Link *link, PartList *parts)
{
    const uint64_t *total = link->tables->total;
    uint32_t entry_size = elf_symbol_size(link->form);
    uint64_t first = 1 + (uint64_t)leading_symbol_count(link);
    uint64_t count = first + total[SHARE_LOCAL_SYMBOLS] + total[SHARE_GLOBAL_SYMBOLS];
    bool needs_large_indices = link->outputs.count > SHN_LORESERVE;

    OutputSection *table = append_output_section(link, ".symtab", SHT_SYMTAB, count * entry_size,
                                                 elf_word_size(link->form), entry_size);
    uint64_t globals = add_shares(link, parts, table->file_offset + first * entry_size, SHARE_LOCAL_SYMBOLS,
                                  entry_size, write_symbols);
    add_shares(link, parts, globals, SHARE_GLOBAL_SYMBOLS, entry_size, write_symbols);
    OutputSection *indices = NULL;
    if (needs_large_indices) {
        indices = append_output_section(link, ".symtab_shndx", SHT_SYMTAB_SHNDX, 4 * count, 4, 4);
        indices->link = table->index;
        globals = add_shares(link, parts, indices->file_offset + 4 * first, SHARE_LOCAL_SYMBOLS, 4,
                             write_symbol_sections);
        add_shares(link, parts, globals, SHARE_GLOBAL_SYMBOLS, 4, write_symbol_sections);
    }
    OutputSection *names =
        append_output_section(link, ".strtab", SHT_STRTAB, 1 + total[SHARE_SYMBOL_NAMES], 1, 0);
    add_shares(link, parts, names->file_offset + 1, SHARE_SYMBOL_NAMES, 1, write_symbol_names);
    if (link->kept_relocs)
        add_leading_symbols(link, parts, table, indices, names);
    table->link = names->index;
    table->info = (uint32_t)(first + total[SHARE_LOCAL_SYMBOLS]);
    // Tools expect every relocation section to name a symbol table.
    VEC_EACH (output, &link->outputs)
        if (((*output)->type == SHT_RELA || (*output)->type == SHT_REL) && !(*output)->link)
            (*output)->link = table->index;
}

// Adds .shstrtab and the section headers. Counts that do not fit the ELF header go in the first of them.
static void add_section_headers(Link *link, PartList *parts, ElfHeader *header)
{
    OutputSection *names = append_output_section(link, ".shstrtab", SHT_STRTAB, 0, 1, 0);
    uint32_t count = link->outputs.count, *name_offsets = NEW_ARRAY(link->arena, uint32_t, count);
    TextBuffer text = {0};
    text_append(link->arena, &text, "", 1);
    for (uint32_t i = 1; i < count; i++) {
        name_offsets[i] = text.count;
        text_append(link->arena, &text, link->outputs.items[i]->name,
                    strlen(link->outputs.items[i]->name) + 1);
    }
    names->size = text.count;
    add_bytes(link, parts, names->file_offset, text.items, text.count);

    size_t entry_size = elf_section_size(link->form);
    uint8_t *table = NEW_ARRAY(link->arena, uint8_t, count *entry_size);
    ElfSection first = {.size = count < SHN_LORESERVE ? 0 : count,
                        .link = names->index < SHN_LORESERVE ? 0 : names->index,
                        .info = link->segments.count < PN_XNUM ? 0 : link->segments.count};
    elf_encode_section(link->form, &first, table);
    for (uint32_t i = 1; i < count; i++) {
        const OutputSection *output = link->outputs.items[i];
        ElfSection section = {name_offsets[i],     output->type,      output->flags, output->address,
                              output->file_offset, output->size,      output->link,  output->info,
                              output->alignment,   output->entry_size};
        elf_encode_section(link->form, &section, table + i * entry_size);
    }
    header->section_headers = align_up(names->file_offset + names->size, elf_word_size(link->form));
    header->section_count = first.size ? 0 : (uint16_t)count;
    header->section_names_index = first.link ? SHN_XINDEX : (uint16_t)names->index;
    add_bytes(link, parts, header->section_headers, table, count * entry_size);
    link->contents_end = header->section_headers + count * entry_size;
}

uint64_t entry_address(Link *link)
{
    const char *name = entry_symbol_name(link);
    const Binding *binding = &link->bindings[symbol_find(link, name)];
    if (binding->flags & IS_DEFINED)
        return binding->address;
    char *end;
    uint64_t address = strtoull(name, &end, 0);
    if (end != name && !*end)
        return address;
    if (link->options->kind == OUTPUT_SHARED && !link->options->entry)
        return 0;
    address = 0;
    for (uint32_t i = link->outputs.count; --i;)
        if (same_text(link->outputs.items[i]->name, ".text"))
            address = link->outputs.items[i]->address;
    diag_warning(link->worker, 0, "cannot find entry symbol %s; defaulting to 0x%llx", name,
                 (unsigned long long)address);
    return address;
}

static void add_file_headers(Link *link, PartList *parts, ElfHeader *header)
{
    size_t header_size = elf_header_size(link->form), entry_size = elf_segment_size(link->form);
    size_t table_size = link->segments.count * entry_size;
    uint8_t *bytes = NEW_ARRAY(link->arena, uint8_t, header_size + table_size);
    for (uint32_t i = 0; i < link->segments.count; i++)
        elf_encode_segment(link->form, &link->segments.items[i], bytes + header_size + i * entry_size);
    header->ident[EI_OSABI] = link->tables->uses_gnu_symbols ? ELFOSABI_GNU : ELFOSABI_NONE;
    header->flags = link->machine->elf_flags;
    header->entry = link_is_relocatable(link) ? 0 : entry_address(link);
    header->program_headers = link->segments.count ? layout_program_headers_offset(link) : 0;
    header->program_header_size = link_is_relocatable(link) ? 0 : (uint16_t)entry_size;
    header->program_header_count = (uint16_t)min_u64(link->segments.count, PN_XNUM);
    elf_encode_header(link->form, header, bytes);
    add_bytes(link, parts, 0, bytes, header_size);
    if (table_size)
        add_bytes(link, parts, header->program_headers, bytes + header_size, table_size);
}

static uint16_t file_type(const Link *link)
{
    bool is_fixed = !link->is_pic || (link->options->kind == OUTPUT_PIE && link->options->pie_is_fixed);
    return link_is_relocatable(link) ? ET_REL : is_fixed ? ET_EXEC : ET_DYN;
}

// Without section headers, nothing could find what is not loaded.
static uint64_t plan_loaded_image(Link *link, PartList *parts)
{
    ElfHeader header = elf_new_header(link->form, file_type(link), link->target->machine);
    header.section_header_size = 0;
    add_file_headers(link, parts, &header);
    link->contents_end = VEC_LAST(parts)->offset + VEC_LAST(parts)->size;
    VEC_EACH (output, &link->outputs) {
        if (!((*output)->flags & SHF_ALLOC) || (*output)->type == SHT_NOBITS)
            continue;
        add_output_section(link, parts, *output);
        link->contents_end = max_u64(link->contents_end, (*output)->file_offset + (*output)->size);
    }
    VEC_EACH (segment, &link->segments)
        link->contents_end = max_u64(link->contents_end, segment->offset + segment->file_size);
    return link->contents_end;
}

uint64_t plan_elf_image(Link *link, PartList *parts)
{
    if (!link->options->section_headers)
        return plan_loaded_image(link, parts);
    for (uint32_t i = 1; i < link->outputs.count; i++)
        add_output_section(link, parts, link->outputs.items[i]);
    if (keeps_relocations(link))
        add_kept_relocations(link, parts);
    if (link_is_relocatable(link))
        object_add_stack_note(link);
    if (link->options->strip != STRIP_ALL)
        add_symbol_table(link, parts);
    ElfHeader header = elf_new_header(link->form, file_type(link), link->target->machine);
    add_section_headers(link, parts, &header);
    add_file_headers(link, parts, &header);
    return link->contents_end;
}
