#include "pe/input/long_imports.h"

#include "base/reader.h"
#include "pe/input/imports.h"
#include "pe/input/object.h"

typedef struct {
    PeFile *file;
    uint32_t section, value;
} Place;

// What the relocation at an offset in the named section points to. `section` is 0 if there is none.
static Place follow(const PeLink *link, PeFile *file, const char *name, uint32_t offset)
{
    uint32_t number = pe_find_section(link->arena, file, name);
    PeSection section = {0};
    if (!number || !pe_read_relocs(file, number, &section))
        return (Place){0};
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
        return (Place){file, number, number ? pe_record(file, index).value : 0};
    }
    return (Place){0};
}

static Reader reader_from(Place place)
{
    Reader reader =
        reader_over(place.section ? pe_section_contents(place.file, place.section) : (Bytes){0}, false);
    reader_skip(&reader, place.value);
    return reader;
}

// The symbols are the slot and, for a function, the thunk.
static void become_import(PeLink *link, PeFile *file, const char *library)
{
    PeImport import = {.library = library, .type = COFF_IMPORT_DATA};
    Place name = follow(link, file, ".idata$5", 0);
    Reader reader =
        reader_from(name.section ? name : (Place){file, pe_find_section(link->arena, file, ".idata$5")});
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
        Place head = file->is_import_stub ? follow(link, file, ".idata$7", 0) : (Place){0};
        Place tail = head.section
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
        if (i && file == slots[i - 1]->file)
            continue;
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
