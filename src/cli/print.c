#include "cli/print.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/trace.h"

#include <stdlib.h>
#include <unistd.h>

int print_text(int descriptor, const char *text)
{
    return write_stream(descriptor, text, strlen(text));
}

static bool wants_color(Choice choice)
{
    if (choice != CHOICE_DEFAULT)
        return choice == CHOICE_YES;
    const char *terminal = getenv("TERM"), *no_color = getenv("NO_COLOR");
    return !(no_color && no_color[0]) && !(terminal && same_text(terminal, "dumb")) && isatty(STDERR_FILENO);
}

static void write_message(Arena *arena, TextBuffer *out, DiagnosticsFormat format, bool color,
                          const Diagnostic *diagnostic)
{
    static const char colors[][8] = {
        [SEVERITY_NOTE] = "\033[0;36m", [SEVERITY_WARNING] = "\033[0;35m", [SEVERITY_ERROR] = "\033[0;31m"};
    if (format == DIAGNOSTICS_JSON) {
        diagnostic_write_json(arena, out, diagnostic);
        return;
    }
    SourcePosition position = diagnostic_position(diagnostic);
    if (format == DIAGNOSTICS_VISUAL_STUDIO && position.file)
        diagnostic_write_text(
            arena, out, &(Diagnostic){.message = arena_format(arena, "%s(%u)", position.file, position.line)},
            false);
    else
        text_format(arena, out, "veld");
    text_format(arena, out, ": %s%s: %s", color ? colors[diagnostic->severity] : "",
                severity_name(diagnostic->severity), color ? "\033[0m" : "");
    diagnostic_write_text(arena, out, diagnostic, color);
    text_append(arena, out, "\n", 1);
}

static void write_diagnostics(Worker *worker, const Options *options, TextBuffer *out)
{
    Arena *arena = &worker->arena;
    const DiagnosticList *diagnostics = diag_gather(worker->runtime);
    bool color = diagnostics->count && wants_color(options->color_diagnostics);
    uint32_t errors = 0, limit = options->error_limit ? options->error_limit : UINT32_MAX;
    VEC_EACH (diagnostic, diagnostics)
        if (diagnostic->severity != SEVERITY_ERROR || ++errors <= limit)
            write_message(arena, out, options->diagnostics_format, color, diagnostic);
    if (errors <= limit)
        return;
    Diagnostic last = {SEVERITY_ERROR, .code = "too-many-errors",
                       .message =
                           "too many errors emitted, stopping now (use --error-limit=0 to see all errors)"};
    diagnostic_add_detail(arena, &last, DETAIL_NOTE, arena_format(arena, "%u more not shown", errors - limit),
                          (InputPlace){0});
    write_message(arena, out, options->diagnostics_format, color, &last);
}

void print_results(Worker *worker, const Options *options)
{
    Runtime *runtime = worker->runtime;
    int error = write_stream(STDOUT_FILENO, runtime->printed.items, runtime->printed.count);
    if (error)
        diag_error(worker, UINT64_MAX, "cannot write to standard output: %s",
                   describe_errno(&worker->arena, error));
    TextBuffer messages = {0};
    write_diagnostics(worker, options, &messages);
    if (options->time && runtime->trace)
        trace_write_table(worker, &messages);
    write_stream(STDERR_FILENO, messages.items, messages.count);
}
