// Undefined and duplicate symbols. With -dead_strip only those that live code reaches count.
#include "macho/diagnose/explain.h"
#include "macho/input/object.h"
#include "macho/resolve/resolve.h"
#include "macho/resolve/resolver.h"

static bool is_reported(const MachoLink *link, const MachoSymbol *symbol)
{
    const DarwinOptions *options = link->options;
    return symbol->kind == MACHO_UNDEFINED ||
           (symbol->kind == MACHO_IMPORTED && !symbol->dylib && options->undefined == UNDEFINED_WARNING &&
            !symbol_set_has(&options->may_be_undefined, symbol->name, symbol->name_size));
}

// `summaries` is by `table_index`, which only the reported symbols have yet.
static void note_reference(MachoLink *link, ReferenceSummary *summaries, const MachoSymbol *symbol,
                           const Atom *atom, uint32_t offset)
{
    if (!symbol || !symbol->table_index)
        return;
    ReferenceSummary *summary = &summaries[symbol->table_index - 1];
    if (summary->count < REFERENCES_SHOWN)
        summary->first[summary->count] = macho_place(link->arena, atom, offset);
    summary->count++;
}

// arm64 takes two instructions for one reference.
static bool completes_address(const MachoReloc *reloc)
{
    return reloc->kind == REF_ARM_PAGE_OFFSET || reloc->kind == REF_ARM_GOT_PAGE_OFFSET ||
           reloc->kind == REF_ARM_TLV_PAGE_OFFSET;
}

static void note_references(MachoLink *link, ReferenceSummary *summaries, const MachoSection *section)
{
    for (const Atom *atom = section->atoms; atom && atom < section->atoms + section->atom_count; atom++) {
        if (!atom_is_live(atom))
            continue;
        for (uint32_t i = 0; i < atom->reloc_count; i++)
            if (!atom->relocs[i].to_atom && !completes_address(&atom->relocs[i]))
                note_reference(link, summaries, atom->relocs[i].symbol, atom, atom->relocs[i].offset);
        for (const Unwind *unwind = atom->unwind; unwind; unwind = unwind->next)
            note_reference(link, summaries, unwind->personality, atom, unwind->offset);
    }
}

static void report_undefined(MachoLink *link, const MachoSymbolList *missing)
{
    ReferenceSummary *summaries = NEW_ARRAY(link->arena, ReferenceSummary, missing->count);
    for (uint32_t i = 0; i < missing->count; i++)
        missing->items[i]->table_index = i + 1;
    VEC_EACH (file, &link->files)
        for (uint32_t i = 0; i < (*file)->section_count; i++)
            note_references(link, summaries, &(*file)->sections[i]);
    for (uint32_t i = 0; i < missing->count; i++) {
        MachoSymbol *symbol = missing->items[i];
        symbol->table_index = 0;
        Diagnostic diagnostic =
            undefined_symbol_error(link->arena, macho_name_style(link), i, symbol->name, &summaries[i]);
        if (symbol_flags(symbol) & SYM_REQUIRED)
            diagnostic_add_detail(link->arena, &diagnostic, DETAIL_NOTE,
                                  symbol == link->entry ? "it is the entry point"
                                                        : "an option, an export list or an alias names it",
                                  (InputPlace){0});
        if (symbol->kind != MACHO_UNDEFINED)
            diagnostic.severity = SEVERITY_WARNING;
        diag_report(link->worker, diagnostic);
    }
}

static void report_duplicate(MachoLink *link, FileSymbol second)
{
    const MachoSymbol *symbol = symbol_by_number(link, second.file->symbol_numbers[second.index]);
    if (symbol->atom && link->options->dead_strip && !atom_is_live(symbol->atom))
        return;
    InputPlace first = {"the command line (-alias)"};
    if (claim_strength(symbol->claim) != STRENGTH_ALIAS) {
        const MachoFile *file = link->inputs->by_number.items[claim_index(symbol->claim)];
        first = symbol->file == file && symbol->atom && symbol->atom->section->file == file
                    ? macho_place(link->arena, symbol->atom, (uint32_t)symbol->value)
                    : (InputPlace){file->name};
    }
    diag_report(link->worker,
                duplicate_symbol_error(
                    link->arena, macho_name_style(link), DIAG_ORDER(second.file->number, second.index),
                    symbol->name, first,
                    macho_place_of_nlist(link->arena, second.file, &second.file->nlists[second.index])));
}

bool macho_check_symbols(MachoLink *link)
{
    MachoSymbolList missing = {0};
    VEC_EACH (symbol, &link->scanned)
        if (is_reported(link, *symbol))
            VEC_PUSH(link->arena, &missing, *symbol);
    if (missing.count)
        report_undefined(link, &missing);
    VEC_EACH (symbol, &link->imports)
        if (link->options->no_weak_imports && (symbol_flags(*symbol) & SYM_WEAK_IMPORT))
            diag_error(link->worker, 0, "%s is imported weakly, which -no_weak_imports forbids",
                       macho_display_name(link, link->arena, (*symbol)->name));
    VEC_EACH (duplicate, &link->resolver->duplicates)
        report_duplicate(link, *duplicate);
    if (link->initializer && link->initializer->kind != MACHO_UNDEFINED && !link->initializer->atom)
        diag_error(link->worker, 0, "-init: %s is not a function of this library", link->initializer->name);
    if (link->entry && link->entry->kind == MACHO_ABSOLUTE)
        diag_error(link->worker, 0, "the entry point %s is an absolute symbol", link->entry->name);
    return true;
}
