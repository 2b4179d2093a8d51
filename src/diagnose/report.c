#include "diagnose/report.h"

#include "base/demangle.h"

#include <inttypes.h>

const char *styled_name(Arena *arena, NameStyle style, const char *name)
{
    const char *start = name + (style.has_underscores && name[0] == '_'), *version = strchrnul(start, '@');
    TextBuffer shown = {0};
    if (!style.demangles ||
        !demangle_into(arena, &shown, arena_text(arena, start, (size_t)(version - start))))
        return name;
    text_append(arena, &shown, version, strlen(version));
    return shown.items;
}

void add_hint(Arena *arena, Diagnostic *diagnostic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diagnostic_add_detail(arena, diagnostic, DETAIL_HINT, arena_vformat(arena, format, arguments),
                          (InputPlace){0});
    va_end(arguments);
}

void add_references(Arena *arena, Diagnostic *diagnostic, const ReferenceSummary *references)
{
    uint64_t shown = min_u64(references->count, REFERENCES_SHOWN), more = references->count - shown;
    for (uint64_t i = 0; i < shown; i++)
        diagnostic_add_detail(arena, diagnostic, DETAIL_REFERENCE, NULL, references->first[i]);
    if (more)
        diagnostic_add_detail(
            arena, diagnostic, DETAIL_TEXT,
            arena_format(arena, "referenced %" PRIu64 " more time%s", more, more > 1 ? "s" : ""),
            (InputPlace){0});
}

Diagnostic undefined_symbol_error(Arena *arena, NameStyle style, uint64_t order, const char *name,
                                  const ReferenceSummary *references)
{
    Diagnostic error = {SEVERITY_ERROR, .order = order, .code = CODE_UNDEFINED_SYMBOL, .subject = name,
                        .message =
                            arena_format(arena, "undefined symbol: %s", styled_name(arena, style, name))};
    add_references(arena, &error, references);
    return error;
}

Diagnostic reference_error(Arena *arena, uint64_t order, const char *text, InputPlace place)
{
    Diagnostic parsed = diag_from_text(arena, SEVERITY_ERROR, order, text);
    Diagnostic error = {SEVERITY_ERROR, .order = order, .message = parsed.message};
    diagnostic_add_detail(arena, &error, DETAIL_REFERENCE, NULL, place);
    VEC_EACH (hint, &parsed.details)
        VEC_PUSH(arena, &error.details, *hint);
    return error;
}

Diagnostic duplicate_symbol_error(Arena *arena, NameStyle style, uint64_t order, const char *name,
                                  InputPlace first, InputPlace second)
{
    Diagnostic error = {SEVERITY_ERROR, .order = order, .code = CODE_DUPLICATE_SYMBOL, .subject = name,
                        .message =
                            arena_format(arena, "duplicate symbol: %s", styled_name(arena, style, name))};
    diagnostic_add_detail(arena, &error, DETAIL_DEFINITION, NULL, first);
    diagnostic_add_detail(arena, &error, DETAIL_DEFINITION, NULL, second);
    return error;
}

void report_missing_library(Worker *worker, const char *name, const TextList *directories)
{
    Diagnostic error = {SEVERITY_ERROR, .message = arena_format(&worker->arena, "cannot find -l%s", name),
                        .code = CODE_LIBRARY_NOT_FOUND, .subject = name};
    if (!directories->count)
        add_hint(&worker->arena, &error, "the search path is empty; add directories with -L");
    diag_report(worker, error);
}

void warn_of_skipped_library(Worker *worker, const char *path, const char *name, int error)
{
    if (error)
        diag_warning(worker, 0, "skipping %s when searching for -l%s: %s", path, name,
                     describe_errno(&worker->arena, error));
    else
        diag_warning(worker, 0, "skipping incompatible %s when searching for -l%s", path, name);
}
