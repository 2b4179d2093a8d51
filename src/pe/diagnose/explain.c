#include "pe/diagnose/explain.h"

#include "diagnose/explain.h"
#include "pe/diagnose/messages.h"
#include "pe/diagnose/object_dwarf.h"
#include "pe/input/inputs.h"
#include "pe/input/object.h"
#include "pe/resolve/symbols.h"

static Spot find_spot(void *link, const void *origin, uint64_t offset)
{
    (void)link;
    const PeSection *section = origin;
    const PeFile *file = section->file;
    return (Spot){file->id,
                  object_address(section->number, offset),
                  section->flags & COFF_SECTION_CODE,
                  !section->bytes,
                  .has_source = !starts_with(section->name, ".debug"),
                  .argument = file->archive ? file->archive : file->path,
                  .contents = file->bytes.data};
}

static void list_symbols(void *context, uint32_t id, SymbolExtents *symbols)
{
    const PeLink *link = context;
    const PeFile *file = link->by_id[id];
    for (uint32_t i = 0; i < file->symbol_count; i += 1U + pe_record(file, i).aux_count) {
        uint32_t number = pe_section_of_record(file, i), value = pe_record(file, i).value;
        const char *name = pe_record_name(link->arena, file, i);
        if (number && name[0] != '.' && value < pe_section_header(file, number)->size)
            VEC_PUSH(link->arena, symbols,
                     (SymbolExtent){object_address(number, value),
                                    pe_section_header(file, number)->size - value, name});
    }
}

static const DwarfData *read_dwarf(void *context, uint32_t id)
{
    const PeLink *link = context;
    return pe_read_object_dwarf(link, link->by_id[id]);
}

static void offer_definitions(void *context, NameSearch *search)
{
    const PeLink *link = context;
    for (PeSymbolId id = 1; id < link->names.limit; id++) {
        const PeSymbol *symbol = pe_symbol(link, id);
        const PeFile *owner = pe_is_defined(link, id) ? pe_owner(link, symbol) : NULL;
        if (owner && symbol->name[0] != '.')
            offer_global(
                search,
                (NearMiss){.name = symbol->name, owner->id, pe_claim_index(symbol->claim), symbol->is_code});
        else if (symbol->provider && !link->by_id[~symbol->provider])
            offer_global(search, (NearMiss){.name = symbol->name, ~symbol->provider});
    }
    VEC_EACH (place, &link->files) {
        const PeFile *file = *place;
        for (uint32_t i = 0; file->kind == PE_FILE_OBJECT && i < file->symbol_count;
             i += 1U + pe_record(file, i).aux_count) {
            PeRecord record = pe_record(file, i);
            const char *name =
                record.storage_class == COFF_CLASS_STATIC ? pe_record_name(link->arena, file, i) : "";
            if (record.section > 0 && name[0] && name[0] != '.')
                offer_local(search,
                            (NearMiss){MISS_STATIC, name, file->id, i, record.type == COFF_TYPE_FUNCTION});
        }
    }
}

static InputPlace place_of_definition(void *context, const NearMiss *miss)
{
    PeLink *link = context;
    PeFile *file = link->by_id[miss->file];
    return file ? pe_place_of_record(link, file, miss->index)
                : (InputPlace){link->inputs->by_file[miss->file]->file.path};
}

void pe_explain(PeLink *link)
{
    explain_diagnostics(&(Explainer){link->worker, link, pe_name_style(link), link->file_count,
                                     link->options->error_limit, find_spot, list_symbols, read_dwarf,
                                     offer_definitions, place_of_definition, link->options->library_paths});
}
