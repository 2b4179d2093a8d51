#include "pe/input/imports.h"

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

// The section of an image that holds an address, or null.
static const CoffSection *section_at(const PeFile *file, uint32_t rva)
{
    for (const CoffSection *section = file->headers; section < file->headers + file->section_count; section++)
        if (rva - section->rva < max_u64(section->virtual_size, section->size))
            return section;
    return NULL;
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

typedef struct {
    PeFile *file;
    uint32_t section, value;
} Spot;

// What the relocation at an offset in the named section points to. `section` is 0 if there is none.
static Spot follow(const PeLink *link, PeFile *file, const char *name, uint32_t offset)
{
    uint32_t number = pe_find_section(link->arena, file, name);
    PeSection section = {0};
    if (!number || !pe_read_relocs(file, number, &section))
        return (Spot){0};
    for (const CoffReloc *reloc = section.relocs; reloc < section.relocs + section.reloc_count; reloc++) {
        uint32_t index = reloc->symbol;
        if (reloc->offset != offset || index >= file->symbol_count)
            continue;
        if (file->globals[index]) {
            uint64_t claim = pe_symbol(link, file->globals[index])->claim;
            if (!claim || pe_claim_strength(claim) == PE_STRENGTH_LINKER)
                break;
            file = link->by_id[pe_claim_file(claim)];
            index = pe_claim_index(claim);
        }
        number = pe_section_of_record(file, index);
        return (Spot){file, number, number ? pe_record(file, index).value : 0};
    }
    return (Spot){0};
}

static Reader reader_from(Spot spot)
{
    Reader reader =
        reader_over(spot.section ? pe_section_contents(spot.file, spot.section) : (Bytes){0}, false);
    reader_skip(&reader, spot.value);
    return reader;
}

// The symbols are the slot and, for a function, the thunk.
static void become_import(PeLink *link, PeFile *file, const char *library)
{
    PeImport import = {.library = library, .type = COFF_IMPORT_DATA};
    Spot name = follow(link, file, ".idata$5", 0);
    Reader reader =
        reader_from(name.section ? name : (Spot){file, pe_find_section(link->arena, file, ".idata$5")});
    import.ordinal_or_hint = (uint16_t)read_uint(&reader, 2);
    import.name = name.section ? read_text(&reader) : NULL;
    for (uint32_t i = 0; i < file->symbol_count; i++) {
        uint32_t number = file->globals[i] ? pe_section_of_record(file, i) : 0;
        PeSymbol *symbol = pe_symbol(link, file->globals[i]);
        bool is_thunk = number && (pe_section_header(file, number)->flags & COFF_SECTION_CODE);
        if (is_thunk) {
            import.plain_symbol = file->globals[i];
            import.type = COFF_IMPORT_CODE;
        } else if (number && starts_with(symbol->name, PE_SLOT_PREFIX)) {
            import.slot_symbol = file->globals[i];
            import.symbol = symbol->name + strlen(PE_SLOT_PREFIX);
        } else {
            continue;
        }
        if (symbol->claim == pe_claim(PE_STRENGTH_IMPORT, file->id, i))
            symbol->claim = pe_claim(PE_STRENGTH_IMPORT, file->id, is_thunk);
    }
    if (reader.overrun || !import.symbol)
        pe_file_error(link->worker, file, "damaged: it is not a whole import");
    VEC_PUSH(link->arena, &file->imports, import);
}

void pe_delay_long_imports(PeLink *link)
{
    VEC(PeFile *) replaced = {0};
    VEC_EACH (place, &link->files) {
        PeFile *file = *place;
        Spot head = file->is_import_stub ? follow(link, file, ".idata$7", 0) : (Spot){0};
        Spot tail = head.section
                        ? follow(link, head.file, ".idata$2", offsetof(PeImportDescriptor, library_name))
                        : head;
        Reader reader = reader_from(tail);
        const char *library = read_text(&reader);
        if (reader.overrun || !pe_is_delayed(link, library))
            continue;
        become_import(link, file, library);
        VEC_PUSH(link->arena, &replaced, file);
        VEC_PUSH(link->arena, &replaced, head.file);
        VEC_PUSH(link->arena, &replaced, tail.file);
    }
    VEC_EACH (file, &replaced) {
        (*file)->kind = PE_FILE_IMPORTS;
        (*file)->section_count = (*file)->symbol_count = 0;
    }
}

void pe_check_long_imports(const PeLink *link, PeSection *const *slots, uint32_t count)
{
    const PeFile *open_table = NULL;
    for (uint32_t i = 0; i < count; i++) {
        PeFile *file = slots[i]->file;
        const PeFile *head = file->is_import_stub ? follow(link, file, ".idata$7", 0).file : NULL;
        if (!head)
            open_table = file->has_import_descriptor ? file : NULL;
        else if (head->has_import_descriptor && head != open_table)
            pe_file_error(
                link->worker, file,
                "its import does not lie in the table that %s starts\n"
                ">>> hint: two import libraries use the same inner names; make one again under another file name",
                pe_file_name(link->arena, head));
    }
}
