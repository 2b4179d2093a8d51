// Which shared libraries the output needs, and whether their own references are met.
#include "elf/resolve/resolve.h"

#include "elf/diagnose/explain.h"
#include "elf/input/inputs.h"
#include "elf/input/shared.h"
#include "elf/resolve/claims.h"
#include "elf/resolve/symbols.h"

typedef VEC(const InputFile *) LibraryList;

// A library's strong reference that no default definition meets.
typedef struct OpenReference {
    struct OpenReference *same_name;
    const InputFile *library;
    uint32_t index;
    bool is_met;
} OpenReference;

static bool is_used_by_objects(const Link *link, const InputFile *library)
{
    for (uint32_t i = 0; i < library->owned_count; i++) {
        SymbolId id = library->owned[i].id;
        uint32_t flags = link->bindings[id].flags;
        bool is_strong = link_symbol(link, id)->facts & FACT_STRONG_REFERENCE;
        if ((flags & (NEEDS_COPY | NEEDS_CANONICAL_PLT)) ||
            ((flags & IS_IMPORTED) && is_strong && ((flags & WAS_REACHED) || !link->options->gc_sections)))
            return true;
    }
    return false;
}

static bool is_strong_reference(const InputFile *library, uint32_t index)
{
    const ElfSymbol *entry = &library->symbols[index];
    return entry->section == SHN_UNDEF && elf_symbol_binding(entry) == STB_GLOBAL;
}

// Lists the library and everything that the loader will bring in with it.
static void add_loaded(Link *link, LibraryList *loaded, const InputFile *library)
{
    if (library->shared->is_loaded)
        return;
    library->shared->is_loaded = true;
    uint32_t next = loaded->count;
    VEC_PUSH(link->arena, loaded, library);
    for (; next < loaded->count; next++) {
        VEC_EACH (name, &loaded->items[next]->shared->needed) {
            const InputFile *dependency = name_map_get(&link->inputs->sonames, *name, strlen(*name));
            if (dependency && !dependency->shared->is_loaded) {
                dependency->shared->is_loaded = true;
                VEC_PUSH(link->arena, loaded, dependency);
            }
        }
    }
}

// A library that uses another without naming it relies on the output to do so.
static void need_unnamed_dependencies(Link *link, LibraryList *loaded)
{
    for (uint32_t next = 0; next < loaded->count; next++) {
        const InputFile *library = loaded->items[next];
        for (uint32_t i = library->first_global; library->globals && i < library->symbol_count; i++) {
            if (!is_strong_reference(library, i) || shared_version_name(link, library, i))
                continue;
            uint64_t claim = link_symbol(link, file_global(library, i))->definition;
            const InputFile *definer =
                claim_strength(claim) == STRENGTH_SHARED ? link->files[claim_file(claim)] : NULL;
            if (definer && !definer->shared->is_loaded) {
                definer->shared->is_needed = true;
                add_loaded(link, loaded, definer);
            }
        }
    }
}

static void meet_references(const Link *link, const InputFile *library, const NameMap *open)
{
    for (uint32_t i = library->first_global; i < library->symbol_count; i++) {
        if (library->symbols[i].section == SHN_UNDEF)
            continue;
        const char *name = file_symbol_name(library, i), *version = shared_version_name(link, library, i);
        for (OpenReference *reference = name_map_get(open, name, strlen(name)); reference;
             reference = reference->same_name) {
            const char *wanted = shared_version_name(link, reference->library, reference->index);
            reference->is_met |= !wanted || !version || same_text(wanted, version);
        }
    }
}

static void report_open_reference(Link *link, const OpenReference *reference, Severity severity)
{
    const InputFile *library = reference->library;
    SymbolId id = file_global(library, reference->index);
    const char *name = file_symbol_name(library, reference->index);
    const char *version = shared_version_name(link, library, reference->index);
    const char *missing = library->shared->missing_dependency;
    Diagnostic diagnostic = {severity, .order = DIAG_ORDER(library->id, reference->index),
                             .code = CODE_UNDEFINED_SYMBOL,
                             .subject = version ? arena_format(link->arena, "%s@%s", name, version) : name};
    diagnostic.message = arena_format(link->arena, "undefined symbol: %s",
                                      display_name(link, link->arena, diagnostic.subject));
    // Someone who asked for the check wants to know which library fails it.
    bool was_asked = link->options->undefined_in_libraries != REPORT_DEFAULT;
    if (was_asked)
        diagnostic.message = arena_format(link->arena, "%s: --no-allow-shlib-undefined: %s", library->path,
                                          diagnostic.message);
    diagnostic_add_detail(link->arena, &diagnostic, DETAIL_REFERENCE,
                          was_asked ? NULL : "(disallowed by --no-allow-shlib-undefined)",
                          (InputPlace){library->path});
    if (missing && !(link->bindings[id].flags & IS_DEFINED))
        add_hint(link->arena, &diagnostic, "%s needs %s, which was not found; try -rpath-link", library->path,
                 missing);
    diag_report(link->worker, diagnostic);
}

// A library that only another one brings in is checked if the command line shows all that it depends on.
static bool is_to_be_checked(const Link *link, const InputFile *library)
{
    if (library->shared->is_needed || !library->shared->is_loaded)
        return library->shared->is_needed;
    VEC_EACH (name, &library->shared->needed) {
        const InputFile *dependency = name_map_get(&link->inputs->sonames, *name, strlen(*name));
        if (!dependency || !dependency->globals)
            return false;
    }
    return true;
}

static void check_library_references(Link *link, const LibraryList *loaded, Severity severity)
{
    NameMap by_name = {0};
    VEC(OpenReference *) open = {0};
    VEC_EACH (place, &link->libraries) {
        const InputFile *library = *place;
        bool is_checked = is_to_be_checked(link, library);
        for (uint32_t i = library->first_global; is_checked && i < library->symbol_count; i++) {
            if (!is_strong_reference(library, i))
                continue;
            SymbolId id = file_global(library, i);
            const Symbol *symbol = link_symbol(link, id);
            if (claim_strength(symbol->definition) == STRENGTH_SHARED ||
                (symbol->facts & FACT_MAY_BE_MISSING) || (link->bindings[id].flags & IS_EXPORTED))
                continue;
            void **head = name_map_at(link->arena, &by_name, symbol->name, symbol->length);
            OpenReference *reference = NEW(link->arena, OpenReference);
            *reference = (OpenReference){*head, library, i, false};
            *head = reference;
            VEC_PUSH(link->arena, &open, reference);
        }
    }
    if (!open.count)
        return;
    bool is_anything_missing = false;
    VEC_EACH (library, loaded) {
        meet_references(link, *library, &by_name);
        is_anything_missing |= (*library)->shared->missing_dependency != NULL;
    }
    // A library that could not be found might define anything, so only an explicit request reports these.
    if (is_anything_missing && link->options->undefined_in_libraries == REPORT_DEFAULT)
        return;
    VEC_EACH (reference, &open)
        if (!(*reference)->is_met)
            report_open_reference(link, *reference, severity);
}

// The loader looks for a name alone, so a library's variable may be bound to another's function.
static void warn_of_type_mismatches(Link *link, const InputFile *library)
{
    for (uint32_t i = library->first_global; i < library->symbol_count; i++) {
        SymbolId id = file_global(library, i);
        uint32_t flags = link->bindings[id].flags;
        const InputFile *owner;
        const ElfSymbol *ours =
            (flags & IS_DEFINED) && (flags & IS_PREEMPTIBLE) ? symbol_definition(link, id, &owner) : NULL;
        unsigned theirs = elf_symbol_type(&library->symbols[i]);
        if (ours && elf_symbol_type(ours) == STT_OBJECT && (theirs == STT_FUNC || theirs == STT_GNU_IFUNC) &&
            library_symbol_is_default(link, library, i))
            diag_warning(
                link->worker, DIAG_ORDER(owner->id, (uint32_t)(ours - owner->symbols)),
                "symbol type mismatch: %s\n>>> defined in %s as a variable\n>>> defined in %s as a function\n"
                ">>> hint: one will replace the other at run time; rename the variable, or make it static or hidden",
                symbol_display_name(link, link->arena, id), file_display_name(link->arena, owner),
                library->path);
    }
}

bool settle_libraries(Link *link)
{
    const Options *options = link->options;
    LibraryList loaded = {0};
    VEC_EACH (library, &link->libraries) {
        (*library)->shared->is_needed |= is_used_by_objects(link, *library);
        if ((*library)->shared->is_needed)
            add_loaded(link, &loaded, *library);
    }
    need_unnamed_dependencies(link, &loaded);
    VEC_EACH (library, &link->libraries)
        if (options->kind == OUTPUT_SHARED && (*library)->shared->is_needed)
            warn_of_type_mismatches(link, *library);

    Report report = options->undefined_in_libraries;
    if (report > REPORT_IGNORE || (report == REPORT_DEFAULT && options->kind != OUTPUT_SHARED))
        check_library_references(link, &loaded,
                                 report == REPORT_WARNING || options->warn_unresolved ? SEVERITY_WARNING
                                                                                      : SEVERITY_ERROR);
    return diag_checkpoint(link->worker);
}
