#include "pe/diagnose/messages.h"

#include "pe/arch/target.h"
#include "pe/input/object.h"
#include "pe/resolve/symbols.h"
#include "pe/select/sections.h"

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
        Diagnostic error = undefined_symbol_error(link->arena, pe_name_style(link), i,
                                                  pe_symbol(link, id)->name, summaries[id]);
        error.severity = options->warn_unresolved ? SEVERITY_WARNING : SEVERITY_ERROR;
        diag_report(link->worker, error);
    }
}

InputPlace pe_place_of_record(PeLink *link, PeFile *file, uint32_t index)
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
        link->arena, pe_name_style(link), DIAG_ORDER(second->id, second_index), name,
        pe_place_of_record(link, first, first_index), pe_place_of_record(link, second, second_index));
    error.severity = link->options->forgives_symbols ? SEVERITY_WARNING : SEVERITY_ERROR;
    diag_report(link->worker, error);
}

void pe_report_reloc(const PeLink *link, Worker *worker, const PeSection *section, const CoffReloc *reloc,
                     const char *problem)
{
    Arena *arena = &worker->arena;
    const PeFile *file = section->file;
    PeSymbolId id = file->globals[reloc->symbol];
    const char *name = id ? pe_symbol(link, id)->name : pe_record_name(arena, file, reloc->symbol);
    const char *text = arena_format(arena, "relocation IMAGE_REL_%s against %s %s",
                                    pe_reloc_spec(link->target, reloc->type)->name,
                                    pe_shown_name(link, arena, name), problem);
    uint64_t order = (uint64_t)file->id << 35 ^ (uint64_t)section->number << 20 ^ reloc->offset;
    diag_report(worker, reference_error(arena, order, text, pe_place(arena, section, reloc->offset)));
}
