#include "elf/input/elf_file.h"

#include "base/archive.h"
#include "elf/target.h"
#include "passes/archive_index.h"
#include "script/text.h"

Content classify_content(Bytes bytes)
{
    if (bytes_start_with(bytes, ELFMAG))
        return CONTENT_ELF;
    if (is_archive(bytes))
        return CONTENT_ARCHIVE;
    if (is_bitcode(bytes))
        return CONTENT_BITCODE;
    return looks_like_script(bytes) ? CONTENT_TEXT : CONTENT_UNKNOWN;
}

bool elf_peek_header(Bytes bytes, ElfForm *form, ElfHeader *header)
{
    if (bytes.size < EI_NIDENT || !bytes_start_with(bytes, ELFMAG))
        return false;
    uint8_t elf_class = bytes.data[EI_CLASS], order = bytes.data[EI_DATA];
    if ((elf_class != ELFCLASS32 && elf_class != ELFCLASS64) ||
        (order != ELFDATA2LSB && order != ELFDATA2MSB))
        return false;
    *form = (ElfForm){elf_class == ELFCLASS64, order == ELFDATA2MSB};
    if (bytes.size < elf_header_size(*form))
        return false;
    *header = elf_decode_header(*form, bytes.data);
    return true;
}

static bool is_for_target(const Link *link, ElfForm form, const ElfHeader *header)
{
    bool is_unknown = header->machine == EM_NONE && link->options->accept_unknown_arch;
    return (header->machine == link->target->machine || is_unknown) && form.is_64 == link->form.is_64 &&
           form.big_endian == link->form.big_endian;
}

bool elf_matches_target(const Link *link, Bytes bytes)
{
    ElfForm form;
    ElfHeader header;
    return !elf_peek_header(bytes, &form, &header) || is_for_target(link, form, &header);
}

static bool read_section_table(const Link *link, Worker *worker, InputFile *file, const ElfHeader *header)
{
    unsigned entry_size = elf_section_size(link->form);
    if (!header->section_headers)
        return file->kind == FILE_SHARED || file_error(worker, file, "has no section headers");
    if (header->section_header_size != entry_size)
        return file_error(worker, file, "damaged: wrong section header size");
    if (!range_fits(header->section_headers, entry_size, file->bytes.size))
        return file_error(worker, file, "truncated or damaged: the section headers lie outside the file");

    // Counts that do not fit the ELF header are kept in the first section header.
    const uint8_t *table = file->bytes.data + header->section_headers;
    ElfSection first = elf_decode_section(link->form, table);
    uint64_t count = header->section_count ? header->section_count : first.size;
    uint32_t names = header->section_names_index == SHN_XINDEX ? first.link : header->section_names_index;
    if (count > UINT32_MAX || !range_fits(header->section_headers, count * entry_size, file->bytes.size))
        return file_error(worker, file, "truncated or damaged: the section headers lie outside the file");

    file->header_count = (uint32_t)count;
    file->headers = (const ElfSection *)table;
    if (!elf_form_is_native(link->form)) {
        ElfSection *converted = NEW_ARRAY(&worker->arena, ElfSection, count);
        for (size_t i = 0; i < count; i++)
            converted[i] = elf_decode_section(link->form, table + i * entry_size);
        file->headers = converted;
    }
    return elf_string_table(worker, file, names, &file->section_names);
}

static const char *describe_machine(Arena *arena, ElfForm form, uint16_t machine)
{
    const Target *target = target_by_machine(machine, form);
    return target ? target->emulation
                  : arena_format(arena, "ELF machine %u (%u-bit)", machine, 8 * elf_word_size(form));
}

bool elf_read_headers(const Link *link, Worker *worker, InputFile *file, unsigned type)
{
    ElfForm form;
    ElfHeader header;

    if (!bytes_start_with(file->bytes, ELFMAG))
        return file_error(worker, file, "unknown file type: not an ELF object");
    if (!elf_peek_header(file->bytes, &form, &header))
        return file_error(worker, file, "truncated or damaged: no whole ELF header");
    if (!is_for_target(link, form, &header))
        return diag_error(worker, DIAG_ORDER(file->id, 0), "%s is incompatible with %s: it is for %s",
                          file_display_name(&worker->arena, file), link->target->emulation,
                          describe_machine(&worker->arena, form, header.machine));
    if (header.type != type && !file->just_symbols)
        return file_error(worker, file, "%s",
                          header.type == ET_EXEC ? "an executable cannot be an input to a link"
                                                 : "unknown file type: not a relocatable ELF object");
    file->elf_flags = header.flags;
    return read_section_table(link, worker, file, &header);
}

uint32_t elf_find_section(const InputFile *file, uint32_t type)
{
    // Assemblers put the symbol table near the end.
    for (uint32_t i = file->header_count; i-- > 1;)
        if (file->headers[i].type == type)
            return i;
    return 0;
}

bool elf_section_bytes(Worker *worker, const InputFile *file, uint32_t index, Bytes *bytes)
{
    *bytes = (Bytes){file->bytes.data, 0};
    if (index >= file->header_count)
        return file_error(worker, file, "damaged: section index %u is out of range", index);
    const ElfSection *header = &file->headers[index];
    if (header->type == SHT_NOBITS || !range_fits(header->offset, header->size, file->bytes.size))
        return file_error(worker, file, "truncated or damaged: section %u (%s) lies outside the file", index,
                          name_in_table(file->section_names, header->name));
    *bytes = (Bytes){file->bytes.data + header->offset, header->size};
    return true;
}

bool elf_string_table(Worker *worker, const InputFile *file, uint32_t index, Bytes *table)
{
    Bytes bytes;
    if (!elf_section_bytes(worker, file, index, &bytes))
        return false;
    if (bytes.size > UINT32_MAX || (bytes.size && bytes.data[bytes.size - 1]))
        return file_error(worker, file, "damaged: string table %u does not end in a NUL", index);
    *table = bytes;
    return true;
}

bool elf_read_symbols(const Link *link, Worker *worker, InputFile *file, uint32_t index)
{
    static const ElfSymbol null_symbol;
    file->symbols = &null_symbol;
    file->symbol_count = file->first_global = 1;
    if (!index)
        return true;

    Bytes table;
    const ElfSection *header = &file->headers[index];
    if (!elf_section_bytes(worker, file, index, &table) ||
        !elf_string_table(worker, file, header->link, &file->symbol_names))
        return false;
    unsigned entry_size = elf_symbol_size(link->form);
    size_t count = table.size / entry_size;
    if (table.size % entry_size || count > INT32_MAX || header->info > count)
        return file_error(worker, file, "damaged: the symbol table's size or first global is wrong");
    if (!count)
        return true;

    file->symbols = (const ElfSymbol *)table.data;
    if (!elf_form_is_native(link->form)) {
        ElfSymbol *converted = NEW_ARRAY(&worker->arena, ElfSymbol, count);
        for (size_t i = 0; i < count; i++)
            converted[i] = elf_decode_symbol(link->form, table.data + i * entry_size);
        file->symbols = converted;
    }
    file->symbol_count = (uint32_t)count;
    file->first_global = header->info ? header->info : 1;
    return true;
}
