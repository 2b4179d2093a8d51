#include "elf/select/references.h"

#include "base/pool.h"
#include "elf/diagnose/explain.h"
#include "elf/diagnose/places.h"
#include "elf/input/contents.h"
#include "elf/input/elf_file.h"
#include "elf/select/scan.h"

typedef struct {
    SymbolId symbol;
    const InputSection *section;
    uint64_t offset;
} Reference;

typedef VEC(Reference) ReferenceList;

typedef struct {
    const Link *link;
    ReferenceList *by_file; // by position in link->objects
} Search;

// One message: a symbol, and the first few of its references.
typedef struct {
    Reference first[REFERENCES_SHOWN];
    uint64_t count;
} Finding;

static void search_run(const Link *link, Worker *worker, const RelocRun *run, ReferenceList *found)
{
    const InputFile *file = run->file;
    for (uint32_t i = 0; i < run->count; i++) {
        uint32_t index = run->relocs[i].symbol;
        if (index < file->first_global || index >= file->symbol_count)
            continue;
        SymbolId id = file_global(file, index);
        uint32_t flags = RELAXED(link->bindings[id].flags);
        const ElfSymbol *entry = &file->symbols[index];
        // A call that a TLS sequence has lost is not reached.
        bool is_missing =
            (flags & IS_MISSING) && (flags & WAS_REACHED) && elf_symbol_binding(entry) != STB_WEAK;
        bool is_warned =
            (RELAXED(link_symbol(link, id)->facts) & FACT_HAS_WARNING) && entry->section == SHN_UNDEF;
        if (is_missing || is_warned)
            VEC_PUSH(&worker->arena, found, (Reference){id, run->section, run->relocs[i].offset});
    }
}

static void search_file(void *context, Worker *worker, uint32_t position)
{
    const Link *link = ((Search *)context)->link;
    ReferenceList *found = &((Search *)context)->by_file[position];
    const InputFile *file = link->objects.items[position];
    for (uint32_t i = 0; i < file->section_count; i++) {
        InputSection *section = &file->sections[i];
        if (section_is_live(section) && (section->flags & SHF_ALLOC))
            search_run(link, worker,
                       &(RelocRun){file, section,
                                   section_relocs(link, worker, section, section->data, section->size),
                                   section->reloc_count},
                       found);
    }
}

static const char *warning_text(Link *link, const InputFile *file, uint32_t header)
{
    Bytes text;
    elf_section_bytes(link->worker, file, header, &text);
    return arena_text(link->arena, text.data, text.size);
}

// Maps the NAME of each .gnu.warning.NAME to its text. A bare .gnu.warning is about the whole file.
static NameMap gather_warnings(Link *link)
{
    NameMap warnings = {0};
    VEC_EACH (file, &link->objects) {
        VEC_EACH (header, &(*file)->warning_sections) {
            const char *name = name_in_table((*file)->section_names, (*file)->headers[*header].name) +
                               strlen(".gnu.warning");
            if (!*name)
                diag_warning(link->worker, DIAG_ORDER((*file)->id, 0), "%s: %s",
                             file_display_name(link->arena, *file), warning_text(link, *file, *header));
            else if (link->scanner->has_references_to_report)
                *name_map_at(link->arena, &warnings, name + 1, strlen(name + 1)) =
                    (void *)warning_text(link, *file, *header);
        }
    }
    return warnings;
}

static Diagnostic undefined_symbol(Link *link, SymbolId id)
{
    const Options *options = link->options;
    uint32_t flags = link->bindings[id].flags;
    bool is_allowed = (options->warn_unresolved || options->undefined_in_objects == REPORT_WARNING) &&
                      !(flags & (IS_HIDDEN | IS_PROTECTED));
    const char *visibility = flags & IS_HIDDEN ? " (hidden)" : flags & IS_PROTECTED ? " (protected)" : "";
    return (Diagnostic){is_allowed ? SEVERITY_WARNING : SEVERITY_ERROR, .code = CODE_UNDEFINED_SYMBOL,
                        .message = arena_format(link->arena, "undefined symbol: %s%s",
                                                symbol_display_name(link, link->arena, id), visibility)};
}

static Diagnostic symbol_warning(Link *link, SymbolId id, const NameMap *warnings)
{
    const Symbol *symbol = link_symbol(link, id);
    const char *warning = name_map_get(warnings, symbol->name, symbol->length);
    return (Diagnostic){SEVERITY_WARNING, .code = "symbol-warning",
                        .message =
                            arena_format(link->arena, "%s: %s", symbol_display_name(link, link->arena, id),
                                         warning ? warning : "")};
}

static void report_finding(Link *link, const Finding *finding, const NameMap *warnings)
{
    Arena *arena = link->arena;
    const Reference *first = &finding->first[0];
    const Symbol *symbol = link_symbol(link, first->symbol);
    Diagnostic diagnostic = link->bindings[first->symbol].flags & IS_MISSING
                                ? undefined_symbol(link, first->symbol)
                                : symbol_warning(link, first->symbol, warnings);
    diagnostic.order = DIAG_ORDER(first->section->file, first->section->index);
    diagnostic.subject = arena_text(arena, symbol->name, symbol->length);
    ReferenceSummary summary = {.count = finding->count};
    for (uint64_t i = 0; i < min_u64(finding->count, REFERENCES_SHOWN); i++)
        summary.first[i] = place_in_section(link, arena, first[i].section, first[i].offset);
    add_references(arena, &diagnostic, &summary);
    if (symbol->facts & FACT_LOST_DEFINITION)
        diagnostic_add_detail(arena, &diagnostic, DETAIL_NOTE,
                              "it is defined only in a discarded copy of a COMDAT group", (InputPlace){0});
    diag_report(link->worker, diagnostic);
}

void report_references(Link *link)
{
    NameMap warnings = gather_warnings(link);
    if (!link->scanner->has_references_to_report)
        return;
    Search search = {link, NEW_ARRAY(link->arena, ReferenceList, link->objects.count)};
    parallel_for(link->worker, "find references", link->objects.count, search_file, &search);

    NameMap by_symbol = {0};
    VEC(Finding *) findings = {0};
    for (uint32_t i = 0; i < link->objects.count; i++) {
        VEC_EACH (reference, &search.by_file[i]) {
            void **known = name_map_at(link->arena, &by_symbol, &reference->symbol, sizeof reference->symbol);
            if (!*known) {
                *known = NEW(link->arena, Finding);
                VEC_PUSH(link->arena, &findings, *known);
            }
            Finding *finding = *known;
            if (finding->count < REFERENCES_SHOWN)
                finding->first[finding->count] = *reference;
            finding->count++;
        }
    }
    VEC_RESERVE(link->arena, &link->worker->diagnostics, findings.count);
    VEC_EACH (finding, &findings)
        report_finding(link, *finding, &warnings);
}
