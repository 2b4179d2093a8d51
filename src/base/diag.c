#include "base/diag.h"

#include "base/sort.h"

#include <locale.h>

void diag_add(Worker *worker, Severity severity, uint64_t order, const char *text)
{
    Runtime *runtime = worker->runtime;
    if (severity == SEVERITY_WARNING && runtime->no_warnings)
        return;
    if (severity == SEVERITY_WARNING && runtime->fatal_warnings)
        severity = SEVERITY_ERROR;
    if (severity == SEVERITY_ERROR)
        runtime->error_count++;
    VEC_PUSH(&worker->arena, &worker->diagnostics, (Diagnostic){severity, runtime->stage, order, text});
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

static int compare_diagnostics(const void *left, const void *right, const void *context)
{
    (void)context;
    const Diagnostic *a = left, *b = right;
    return a->stage != b->stage ? compare_u64(a->stage, b->stage) : compare_u64(a->order, b->order);
}

DiagnosticList diag_collect(Runtime *runtime)
{
    Arena *arena = &runtime->main.arena;
    DiagnosticList all = {0};
    for (uint32_t i = 0; i < runtime->worker_count; i++)
        VEC_EACH (diagnostic, &runtime_worker(runtime, i)->diagnostics)
            VEC_PUSH(arena, &all, *diagnostic);
    sort_stable(arena, all.items, all.count, sizeof(Diagnostic), compare_diagnostics, NULL);
    return all;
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
