#include "cli/print.h"

#include "base/diag.h"
#include "base/trace.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

int print_bytes(int descriptor, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

int print_text(int descriptor, const char *text)
{
    return print_bytes(descriptor, text, strlen(text));
}

static bool wants_color(Choice choice)
{
    if (choice != CHOICE_DEFAULT)
        return choice == CHOICE_YES;
    const char *terminal = getenv("TERM"), *no_color = getenv("NO_COLOR");
    return !(no_color && no_color[0]) && !(terminal && same_text(terminal, "dumb")) && isatty(STDERR_FILENO);
}

static void write_message(Arena *arena, TextBuffer *out, Severity severity, bool color, const char *text)
{
    static const struct {
        char label[8], color[8];
    } styles[] = {
        [SEVERITY_NOTE] = {"note", "\033[1;36m"},
        [SEVERITY_WARNING] = {"warning", "\033[1;35m"},
        [SEVERITY_ERROR] = {"error", "\033[1;31m"},
    };
    text_format(arena, out, "veld: %s%s:%s %s\n", color ? styles[severity].color : "", styles[severity].label,
                color ? "\033[0m" : "", text);
}

static void write_diagnostics(Worker *worker, const Options *options, TextBuffer *out)
{
    Arena *arena = &worker->arena;
    DiagnosticList diagnostics = diag_collect(worker->runtime);
    bool color = diagnostics.count && wants_color(options->color_diagnostics);
    uint32_t errors = 0, limit = options->error_limit ? options->error_limit : UINT32_MAX;
    VEC_EACH (diagnostic, &diagnostics)
        if (diagnostic->severity != SEVERITY_ERROR || ++errors <= limit)
            write_message(arena, out, diagnostic->severity, color, diagnostic->text);
    if (errors > limit)
        write_message(arena, out, SEVERITY_NOTE, color,
                      arena_format(arena, "too many errors: %u more not shown (--error-limit=0 shows all)",
                                   errors - limit));
}

void print_results(Worker *worker, const Options *options)
{
    Runtime *runtime = worker->runtime;
    int error = print_bytes(STDOUT_FILENO, runtime->printed.items, runtime->printed.count);
    if (error)
        diag_error(worker, UINT64_MAX, "cannot write to standard output: %s",
                   describe_errno(&worker->arena, error));
    TextBuffer messages = {0};
    write_diagnostics(worker, options, &messages);
    if (options->time && runtime->trace)
        trace_write_table(worker, &messages);
    print_bytes(STDERR_FILENO, messages.items, messages.count);
}
