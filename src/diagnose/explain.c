#include "diagnose/explain.h"

#include "diagnose/locate.h"
#include "diagnose/missing.h"

// Warnings have no limit, and must not make a link that succeeds read all of its debug information.
#define WARNINGS_LOCATED 200
// Each is compared with every name in the link.
#define SYMBOLS_HINTED 64

static void locate_details(const Explainer *explainer, Locator *locator, Diagnostic *diagnostic)
{
    VEC_EACH (detail, &diagnostic->details) {
        InputPlace *place = &detail->place;
        if (!place->origin)
            continue;
        Spot spot = explainer->find_spot(explainer->link, place->origin, place->offset);
        place->source = locate_source(locator, &spot, detail->kind == DETAIL_DEFINITION);
        const char *holder = locate_symbol(locator, &spot);
        place->symbol = holder ? styled_name(&explainer->worker->arena, explainer->style, holder) : NULL;
    }
}

static bool is_same_line(SourcePosition a, SourcePosition b)
{
    return a.file && b.file && a.line == b.line && same_text(path_base_name(a.file), path_base_name(b.file));
}

static bool is_source_of_a_unit(const char *path)
{
    static const char suffixes[][5] = {".c", ".cc", ".cpp", ".cxx", ".C", ".m", ".mm", ".s", ".S"};
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < COUNT_OF(suffixes); i++)
        if (same_text(suffix, suffixes[i]))
            return true;
    return false;
}

static void hint_at_duplicate(const Explainer *explainer, Diagnostic *diagnostic)
{
    InputPlace first = diagnostic->details.items[0].place, second = diagnostic->details.items[1].place;
    if (!first.origin || !second.origin)
        return;
    Arena *arena = &explainer->worker->arena;
    Spot one = explainer->find_spot(explainer->link, first.origin, first.offset),
         other = explainer->find_spot(explainer->link, second.origin, second.offset);
    if (one.file != other.file && one.contents == other.contents)
        add_hint(arena, diagnostic, "%s is given to the link twice", one.argument);
    else if (is_same_line(first.source, second.source) && is_source_of_a_unit(first.source.file))
        add_hint(arena, diagnostic, "%s is compiled into both objects", path_base_name(first.source.file));
    else if (is_same_line(first.source, second.source))
        add_hint(arena, diagnostic, "both objects include %s, which defines it; %s",
                 path_base_name(first.source.file),
                 one.is_code ? "make it inline or static, or move it to one source file"
                             : "declare it extern there, and define it in one source file");
    else if (one.is_zeros && other.is_zeros &&
             !starts_with(without_underscore(explainer, diagnostic->subject), "_Z"))
        add_hint(
            arena, diagnostic,
            "declare it extern in all files but one; old C that shares variables this way needs -fcommon");
}

static bool has_diagnostics(Runtime *runtime)
{
    for (uint32_t i = 0; i < runtime->worker_count; i++)
        if (runtime_worker(runtime, i)->diagnostics.count)
            return true;
    return false;
}

static DiagnosticPointers choose_diagnostics(const Explainer *explainer, DiagnosticList *all)
{
    DiagnosticPointers chosen = {0};
    uint32_t errors = 0, warnings = 0, limit = explainer->error_limit;
    VEC_EACH (diagnostic, all)
        if (diagnostic->severity == SEVERITY_ERROR
                ? !limit || ++errors <= limit
                : diagnostic->details.count && ++warnings <= WARNINGS_LOCATED)
            VEC_PUSH(&explainer->worker->arena, &chosen, diagnostic);
    return chosen;
}

static bool explain(Worker *worker, void *context)
{
    const Explainer *explainer = context;
    DiagnosticList *all = diag_gather(worker->runtime);
    if (explainer->prepare)
        explainer->prepare(explainer->link, all);
    DiagnosticPointers chosen = choose_diagnostics(explainer, all), undefined = {0}, libraries = {0};
    VEC_EACH (place, &chosen) {
        DiagnosticPointers *kind = has_code(*place, CODE_UNDEFINED_SYMBOL)    ? &undefined
                                   : has_code(*place, CODE_LIBRARY_NOT_FOUND) ? &libraries
                                                                              : NULL;
        if (kind && (*place)->severity == SEVERITY_ERROR && kind->count < SYMBOLS_HINTED)
            VEC_PUSH(&explainer->worker->arena, kind, *place);
    }
    if (undefined.count)
        hint_at_undefined_symbols(explainer, &undefined);
    if (libraries.count)
        hint_at_missing_libraries(explainer, &libraries);
    Locator *locator = locator_new(explainer);
    VEC_EACH (diagnostic, &chosen) {
        locate_details(explainer, locator, *diagnostic);
        if (has_code(*diagnostic, CODE_DUPLICATE_SYMBOL))
            hint_at_duplicate(explainer, *diagnostic);
    }
    return true;
}

void explain_diagnostics(const Explainer *explainer)
{
    Runtime *runtime = explainer->worker->runtime;
    if (!has_diagnostics(runtime))
        return;
    runtime->is_muted = true;
    runtime_guard(explainer->worker, explain, (void *)explainer);
    runtime->is_muted = false;
}
