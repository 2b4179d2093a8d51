#include "base/diag.h"

#include "base/sort.h"

#include <locale.h>

#define DETAIL_MARK "\n>>> "

void diag_report(Worker *worker, Diagnostic diagnostic)
{
    Runtime *runtime = worker->runtime;
    if (runtime->is_muted || (diagnostic.severity == SEVERITY_WARNING && runtime->no_warnings))
        return;
    if (diagnostic.severity == SEVERITY_WARNING && runtime->fatal_warnings)
        diagnostic.severity = SEVERITY_ERROR;
    if (diagnostic.severity == SEVERITY_ERROR)
        runtime->error_count++;
    diagnostic.stage = runtime->stage;
    VEC_PUSH(&worker->arena, &worker->diagnostics, diagnostic);
}

// Copies the text up to the next detail, and moves to that detail's text, or to null.
static const char *take_line(Arena *arena, const char **text)
{
    const char *line = *text, *mark = strstr(line, DETAIL_MARK);
    *text = mark ? mark + strlen(DETAIL_MARK) : NULL;
    return mark ? arena_text(arena, line, (size_t)(mark - line)) : line;
}

Diagnostic diag_from_text(Arena *arena, Severity severity, uint64_t order, const char *text)
{
    Diagnostic diagnostic = {severity, .order = order, .message = take_line(arena, &text)};
    while (text) {
        const char *line = take_line(arena, &text);
        DetailKind kind = starts_with(line, "note: ")   ? DETAIL_NOTE
                          : starts_with(line, "hint: ") ? DETAIL_HINT
                                                        : DETAIL_TEXT;
        diagnostic_add_detail(arena, &diagnostic, kind, kind == DETAIL_TEXT ? line : strchr(line, ' ') + 1,
                              (InputPlace){0});
    }
    return diagnostic;
}

void diag_add(Worker *worker, Severity severity, uint64_t order, const char *text)
{
    diag_report(worker, diag_from_text(&worker->arena, severity, order, text));
}

bool diag_error(Worker *worker, uint64_t order, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_add(worker, SEVERITY_ERROR, order, arena_vformat(&worker->arena, format, arguments));
    va_end(arguments);
    return false;
}

void diag_warning(Worker *worker, uint64_t order, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_add(worker, SEVERITY_WARNING, order, arena_vformat(&worker->arena, format, arguments));
    va_end(arguments);
}

void diag_note(Worker *worker, uint64_t order, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diag_add(worker, SEVERITY_NOTE, order, arena_vformat(&worker->arena, format, arguments));
    va_end(arguments);
}

bool diag_checkpoint(Worker *worker)
{
    worker->runtime->stage++;
    return worker->runtime->error_count == 0;
}

void diag_forget(Runtime *runtime, uint32_t stage)
{
    runtime->error_count = 0;
    for (uint32_t i = 0; i < runtime->worker_count; i++) {
        DiagnosticList *list = &runtime_worker(runtime, i)->diagnostics;
        while (list->count && VEC_LAST(list)->stage >= stage)
            list->count--;
    }
}

static int compare_diagnostics(const void *left, const void *right, const void *context)
{
    (void)context;
    const Diagnostic *a = left, *b = right;
    return a->stage != b->stage ? compare_u64(a->stage, b->stage) : compare_u64(a->order, b->order);
}

DiagnosticList *diag_gather(Runtime *runtime)
{
    Arena *arena = &runtime->main.arena;
    DiagnosticList *all = &runtime->main.diagnostics;
    for (uint32_t i = 1; i < runtime->worker_count; i++) {
        DiagnosticList *list = &runtime_worker(runtime, i)->diagnostics;
        VEC_RESERVE(arena, all, list->count);
        VEC_EACH (diagnostic, list)
            VEC_PUSH(arena, all, *diagnostic);
        list->count = 0;
    }
    bool is_sorted = true;
    for (uint32_t i = 1; i < all->count && is_sorted; i++)
        is_sorted = compare_diagnostics(&all->items[i - 1], &all->items[i], NULL) <= 0;
    if (!is_sorted)
        sort_stable(arena, all->items, all->count, sizeof(Diagnostic), compare_diagnostics, NULL);
    return all;
}

DiagnosticList diag_collect(Runtime *runtime)
{
    DiagnosticList *all = diag_gather(runtime);
    TextBuffer text = {0};
    VEC_EACH (diagnostic, all) {
        text.count = 0;
        diagnostic_write_text(&runtime->main.arena, &text, diagnostic, false);
        diagnostic->text = arena_text(&runtime->main.arena, text.items, text.count);
    }
    return *all;
}

const char *describe_errno(Arena *arena, int error)
{
    // strerror_l is the thread-safe form that glibc and musl declare alike.
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        arena_out_of_memory(arena);
    const char *text = arena_format(arena, "%s", strerror_l(error, plain));
    freelocale(plain);
    return text;
}
