#include "pe/explain.h"

#include "base/sort.h"
#include "diagnose/explain.h"
#include "pe/arch/target.h"
#include "pe/input/inputs.h"
#include "pe/input/object.h"
#include "pe/resolve/symbols.h"
#include "pe/select/sections.h"

static NameStyle style_of(const PeLink *link)
{
    return (NameStyle){link->options->demangle, link->has_underscores};
}

InputPlace pe_place(Arena *arena, const PeSection *section, uint64_t offset)
{
    const PeFile *file = section->file;
    return (InputPlace){pe_file_name(arena, file), section->name, offset,
                        .origin = file->kind == PE_FILE_OBJECT ? section : NULL};
}

// gcc reaches a variable through a pointer in a section of its own, which has no source line. So the code
// that uses the pointer is shown instead.
static bool add_uses_of_pointer(PeLink *link, const PeSection *pointer, ReferenceSummary *summary)
{
    const PeFile *file = pointer->file;
    uint64_t before = summary->count;
    VEC_EACH (section, &file->kept) {
        for (uint32_t i = 0; ((*section)->flags & COFF_SECTION_CODE) && i < (*section)->reloc_count; i++) {
            const CoffReloc *reloc = &(*section)->relocs[i];
            if (pe_section_of_record(file, reloc->symbol) == pointer->number &&
                summary->count++ < REFERENCES_SHOWN)
                summary->first[summary->count - 1] = pe_place(link->arena, *section, reloc->offset);
        }
    }
    return summary->count > before;
}

void pe_report_undefined(PeLink *link, const PeReferences *references)
{
    const Options *options = link->options;
    if (!references->count || options->undefined_in_objects == REPORT_IGNORE)
        return;
    ReferenceSummary **summaries = NEW_ARRAY(link->arena, ReferenceSummary *, link->names.limit);
    IndexList symbols = {0};
    VEC_EACH (reference, references) {
        if (pe_symbol(link, reference->symbol)->facts & PE_FACT_MAY_BE_MISSING)
            continue;
        ReferenceSummary *summary = summaries[reference->symbol];
        if (!summary) {
            summary = summaries[reference->symbol] = NEW(link->arena, ReferenceSummary);
            VEC_PUSH(link->arena, &symbols, reference->symbol);
        }
        bool is_worth_tracing = symbols.count <= 4 * max_u64(options->error_limit, REFERENCES_SHOWN);
        if (is_worth_tracing && starts_with(reference->section->name, ".rdata$.refptr.") &&
            add_uses_of_pointer(link, reference->section, summary))
            continue;
        if (summary->count++ < REFERENCES_SHOWN)
            summary->first[summary->count - 1] =
                pe_place(link->arena, reference->section, reference->reloc->offset);
    }
    for (uint32_t i = 0; i < symbols.count; i++) {
        PeSymbolId id = symbols.items[i];
        Diagnostic error =
            undefined_symbol_error(link->arena, style_of(link), i, pe_symbol(link, id)->name, summaries[id]);
        error.severity = options->warn_unresolved ? SEVERITY_WARNING : SEVERITY_ERROR;
        diag_report(link->worker, error);
    }
}

static InputPlace place_of_record(PeLink *link, PeFile *file, uint32_t index)
{
    uint32_t number = file->ir ? 0 : pe_section_of_record(file, index);
    const PeSection *section = number ? pe_read_section(link->worker, file, number) : NULL;
    return section ? pe_place(link->arena, section, pe_record(file, index).value)
                   : (InputPlace){pe_file_name(link->arena, file)};
}

void pe_report_duplicate(PeLink *link, PeFile *first, uint32_t first_index, PeFile *second,
                         uint32_t second_index, const char *name)
{
    if (link->options->allow_multiple_definition)
        return;
    Diagnostic error = duplicate_symbol_error(
        link->arena, style_of(link), DIAG_ORDER(second->id, second_index), name,
        place_of_record(link, first, first_index), place_of_record(link, second, second_index));
    error.severity = link->options->forgives_symbols ? SEVERITY_WARNING : SEVERITY_ERROR;
    diag_report(link->worker, error);
}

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
    uint32_t count = object->relocs[section].count, low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (relocs[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t number = low < count && relocs[low].offset == offset
                          ? pe_section_of_record(object->file, relocs[low].symbol)
                          : 0;
    if (!number)
        return stored;
    stored += pe_record(object->file, relocs[low].symbol).value;
    return pe_is_address(pe_reloc_spec(object->link->target, relocs[low].type))
               ? object_address(number, stored)
               : stored;
}

static int compare_relocs(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const CoffReloc *)a)->offset, ((const CoffReloc *)b)->offset);
}

static const DwarfData *read_dwarf(void *context, uint32_t id)
{
    const PeLink *link = context;
    Arena *arena = link->arena;
    PeFile *file = link->by_id[id];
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
    return file ? place_of_record(link, file, miss->index)
                : (InputPlace){link->inputs->by_file[miss->file]->file.path};
}

void pe_explain(PeLink *link)
{
    explain_diagnostics(&(Explainer){link->worker, link, style_of(link), link->file_count,
                                     link->options->error_limit, find_spot, list_symbols, read_dwarf,
                                     offer_definitions, place_of_definition, link->options->library_paths});
}
