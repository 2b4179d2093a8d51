#include "pe/input/imports.h"

#include "base/bisect.h"
#include "base/reader.h"
#include "pe/arch/target.h"
#include "pe/input/inputs.h"
#include "pe/input/object.h"

#include <strings.h>

static const char *imported_name(Arena *arena, const char *symbol, unsigned name_type)
{
    if (name_type == COFF_NAME_AS_IS)
        return symbol;
    symbol += symbol[0] && strchr("?@_", symbol[0]);
    return name_type == COFF_NAME_NO_PREFIX ? symbol : arena_text(arena, symbol, strcspn(symbol, "@"));
}

bool pe_read_short_import(const PeLink *link, Worker *worker, PeFile *file)
{
    Reader reader = reader_over(file->bytes, false);
    const CoffImportHeader *header = (const CoffImportHeader *)reader_skip(&reader, sizeof *header);
    if (!pe_check_machine(link, worker, file, header->machine))
        return false;
    unsigned name_type = header->types >> 2 & 7;
    PeImport import = {read_text(&reader), .ordinal_or_hint = header->ordinal_or_hint,
                       .type = header->types & 3};
    import.library = read_text(&reader);
    if (name_type == COFF_NAME_EXPORT_AS)
        import.name = read_text(&reader);
    else if (name_type != COFF_NAME_ORDINAL)
        import.name = imported_name(&worker->arena, import.symbol, name_type);
    if (reader.overrun || import.type > COFF_IMPORT_CONSTANT || name_type > COFF_NAME_EXPORT_AS)
        return pe_file_error(worker, file, "damaged: the import record is truncated or of an unknown kind");
    VEC_PUSH(&worker->arena, &file->imports, import);
    return true;
}

// The section of an image that holds an address, or null. The format has them in the order of their
// addresses.
static const CoffSection *section_at(const PeFile *file, uint32_t rva)
{
    uint32_t index = 0;
    BISECT(index, file->section_count, file->headers[index].rva <= rva);
    const CoffSection *section = index ? &file->headers[index - 1] : NULL;
    return section && rva - section->rva < max_u64(section->virtual_size, section->size) ? section : NULL;
}

// From an address to the end of its section's bytes.
static Reader reader_at(const PeFile *file, uint32_t rva)
{
    const CoffSection *section = section_at(file, rva);
    Bytes contents =
        section ? pe_section_contents(file, (uint32_t)(section - file->headers) + 1) : (Bytes){0};
    Reader reader = reader_over(contents, false);
    reader_skip(&reader, section ? rva - section->rva : 1);
    return reader;
}

static const char *text_at(const PeFile *file, uint32_t rva, bool *is_damaged)
{
    Reader reader = reader_at(file, rva);
    const char *text = read_text(&reader);
    *is_damaged |= reader.overrun;
    return text;
}

static bool read_exports(const PeLink *link, Worker *worker, PeFile *file, PeDirectory place)
{
    Reader reader = reader_at(file, place.rva);
    const PeExportDirectory *directory = (const PeExportDirectory *)reader_skip(&reader, sizeof *directory);
    if (!directory)
        return false;
    Reader slots = reader_at(file, directory->slots), names = reader_at(file, directory->names);
    Reader name_slots = reader_at(file, directory->name_slots);
    bool is_damaged = false;
    const char *library = text_at(file, directory->image_name, &is_damaged);
    for (uint32_t i = 0; i < directory->name_count && !is_damaged; i++) {
        const char *name = text_at(file, (uint32_t)read_uint(&names, 4), &is_damaged);
        uint64_t slot = read_uint(&name_slots, 2);
        if (names.overrun || name_slots.overrun || slot >= min_u64(directory->slot_count, slots.left / 4))
            return false;
        uint32_t rva = load_le32(slots.next + 4 * slot);
        const CoffSection *section = section_at(file, rva);
        bool is_forwarder = rva - place.rva < place.size;
        bool is_code = is_forwarder || (section && (section->flags & COFF_SECTION_EXECUTE));
        VEC_PUSH(&worker->arena, &file->imports,
                 (PeImport){symbol_for_c_name(&worker->arena, link->has_underscores, name), library, name,
                            (uint16_t)i, is_code ? COFF_IMPORT_CODE : COFF_IMPORT_DATA});
    }
    return !is_damaged;
}

bool pe_read_dll(const PeLink *link, Worker *worker, PeFile *file)
{
    Reader reader = reader_over(file->bytes, false);
    reader_skip(&reader, load_le32(file->bytes.data + PE_SIGNATURE_POINTER) + 4ULL);
    const CoffHeader *header = (const CoffHeader *)reader_skip(&reader, sizeof *header);
    if (!pe_check_machine(link, worker, file, header->machine))
        return false;
    const uint8_t *optional = reader_skip(&reader, header->optional_header_size);
    file->headers = (const CoffSection *)reader_skip(&reader, header->section_count * sizeof(CoffSection));
    uint32_t directories = pe_directories_offset(link->target->word_size == 8);
    if (reader.overrun || header->optional_header_size < directories + sizeof(PeDirectory))
        return pe_file_error(worker, file, "damaged: the headers are truncated");
    PeDirectory exports = *(const PeDirectory *)(optional + directories);
    file->section_count = header->section_count;
    bool is_sound = !exports.rva || read_exports(link, worker, file, exports);
    file->section_count = 0;
    return is_sound || pe_file_error(worker, file, "damaged: the export table lies outside the file");
}

void pe_read_def_imports(const PeLink *link, Worker *worker, PeFile *file)
{
    VEC_EACH (import, &link->inputs->def.imports)
        VEC_PUSH(&worker->arena, &file->imports,
                 (PeImport){import->symbol, import->library, import->name, import->ordinal});
}

bool pe_is_delayed(const PeLink *link, const char *library)
{
    VEC_EACH (name, &link->options->pe.delay_loads)
        if (strcasecmp(*name, library) == 0)
            return true;
    return false;
}
