#include "elf/diagnose/explain.h"

#include "elf/diagnose/locate.h"
#include "elf/diagnose/missing.h"
#include "elf/diagnose/pic.h"

// Warnings have no limit, and must not make a link that succeeds read all of its debug information.
#define WARNINGS_LOCATED 200
// Each is compared with every name in the link.
#define SYMBOLS_HINTED 64

void add_hint(Link *link, Diagnostic *diagnostic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diagnostic_add_detail(link->arena, diagnostic, DETAIL_HINT, arena_vformat(link->arena, format, arguments),
                          (InputPlace){0});
    va_end(arguments);
}

static void locate_details(Link *link, Locator *locator, Diagnostic *diagnostic)
{
    VEC_EACH (detail, &diagnostic->details) {
        InputPlace *place = &detail->place;
        if (!place->origin)
            continue;
        bool is_definition = detail->kind == DETAIL_DEFINITION;
        place->source = locate_source(locator, place->origin, place->offset, is_definition);
        const char *holder = locate_symbol(locator, place->origin, place->offset);
        place->symbol = holder ? display_name(link, link->arena, holder) : NULL;
    }
}

static bool is_same_line(SourcePosition a, SourcePosition b)
{
    return a.file && b.file && a.line == b.line && same_text(path_base_name(a.file), path_base_name(b.file));
}

static bool is_source_of_a_unit(const char *path)
{
    static const char suffixes[][5] = {".c", ".cc", ".cpp", ".cxx", ".C", ".s", ".S"};
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < COUNT_OF(suffixes); i++)
        if (same_text(suffix, suffixes[i]))
            return true;
    return false;
}

static void hint_at_duplicate(Link *link, Diagnostic *diagnostic)
{
    InputPlace first = diagnostic->details.items[0].place, second = diagnostic->details.items[1].place;
    const InputSection *one = first.origin, *other = second.origin;
    if (!one || !other)
        return;
    const InputFile *file = link->files[one->file], *other_file = link->files[other->file];
    if (file != other_file && file->bytes.data == other_file->bytes.data)
        add_hint(link, diagnostic, "%s is given to the link twice",
                 file->archive ? file->archive : file->path);
    else if (is_same_line(first.source, second.source) && is_source_of_a_unit(first.source.file))
        add_hint(link, diagnostic, "%s is compiled into both objects", path_base_name(first.source.file));
    else if (is_same_line(first.source, second.source))
        add_hint(link, diagnostic, "both objects include %s, which defines it; %s",
                 path_base_name(first.source.file),
                 one->flags & SHF_EXECINSTR ? "make it inline or static, or move it to one source file"
                                            : "declare it extern there, and define it in one source file");
    else if (one->kind == SECTION_NOBITS && other->kind == SECTION_NOBITS &&
             !starts_with(diagnostic->subject, "_Z"))
        add_hint(
            link, diagnostic,
            "declare it extern in all files but one; old C that shares variables this way needs -fcommon");
}

static bool has_diagnostics(Runtime *runtime)
{
    for (uint32_t i = 0; i < runtime->worker_count; i++)
        if (runtime_worker(runtime, i)->diagnostics.count)
            return true;
    return false;
}

static DiagnosticPointers choose_diagnostics(Link *link, DiagnosticList *all)
{
    DiagnosticPointers chosen = {0};
    uint32_t errors = 0, warnings = 0, limit = link->options->error_limit;
    VEC_EACH (diagnostic, all)
        if (diagnostic->severity == SEVERITY_ERROR
                ? !limit || ++errors <= limit
                : diagnostic->details.count && ++warnings <= WARNINGS_LOCATED)
            VEC_PUSH(link->arena, &chosen, diagnostic);
    return chosen;
}

static bool explain(Worker *worker, void *context)
{
    Link *link = context;
    DiagnosticList *all = diag_gather(worker->runtime);
    fold_pic_diagnostics(link, all);
    DiagnosticPointers chosen = choose_diagnostics(link, all), undefined = {0}, libraries = {0};
    VEC_EACH (place, &chosen) {
        DiagnosticPointers *kind = has_code(*place, CODE_UNDEFINED_SYMBOL)    ? &undefined
                                   : has_code(*place, CODE_LIBRARY_NOT_FOUND) ? &libraries
                                                                              : NULL;
        if (kind && (*place)->severity == SEVERITY_ERROR && kind->count < SYMBOLS_HINTED)
            VEC_PUSH(link->arena, kind, *place);
    }
    if (undefined.count)
        hint_at_undefined_symbols(link, &undefined);
    if (libraries.count)
        hint_at_missing_libraries(link, &libraries);
    Locator *locator = locator_new(link);
    VEC_EACH (diagnostic, &chosen) {
        locate_details(link, locator, *diagnostic);
        if (has_code(*diagnostic, CODE_DUPLICATE_SYMBOL))
            hint_at_duplicate(link, *diagnostic);
    }
    return true;
}

void explain_diagnostics(Link *link)
{
    Runtime *runtime = link->worker->runtime;
    if (!has_diagnostics(runtime))
        return;
    runtime->is_muted = true;
    runtime_guard(link->worker, explain, link);
    runtime->is_muted = false;
}
