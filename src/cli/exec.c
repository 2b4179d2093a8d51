#include "cli/exec.h"

#include "base/diag.h"
#include "base/file.h"
#include "cli/linking.h"
#include "cli/words.h"
#include "elf/load/load.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
    "usage: veld exec [OPTION...] FILE... [-L DIR] [-l NAME] [-- ARGUMENT...]\n"
    "Links objects and archives into this process and calls main(). No file is written.\n"
    "\n"
    "  --cxx            Add the C++ library\n"
    "  --entry SYMBOL   Call SYMBOL instead of main\n"
    "  --debug          Let a debugger that attaches later see the code; one that starts veld always does\n"
    "  --link-arg WORD  Pass WORD to the linker, at this place among the inputs\n"
    "\n"
    "Example:\n"
    "  veld exec main.o lib.a -lm -- input.txt\n";

typedef struct {
    Words words;
    const char *entry;
    const char *const *own_arguments;
    size_t own_count;
    bool has_started_again;
    bool wants_help, wants_cxx, wants_debug;
} Request;

static bool is_being_debugged(void)
{
    char status[1024] = {0};
    int descriptor = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_read = read(descriptor, status, sizeof status - 1) > 0;
    close(descriptor);
    return is_read && !strstr(status, "\nTracerPid:\t0\n");
}

static void read_options(Request *request)
{
    Words *words = &request->words;
    while (words_left(words)) {
        if (take_flag(words, "--help"))
            request->wants_help = true;
        else if (take_flag(words, "--cxx"))
            request->wants_cxx = true;
        else if (take_flag(words, "--debug"))
            request->wants_debug = true;
        else if (!take_value(words, "--entry", &request->entry) && !take_input(words))
            refuse_word(words);
    }
}

// The program is named for its first file.
static char **program_arguments(Arena *arena, const Words *words, size_t count, const char *const *given)
{
    const char **argv = NEW_ARRAY(arena, const char *, count + 2);
    VEC_EACH (input, &words->inputs)
        if (!argv[0] && input->kind == VELD_INPUT_FILE)
            argv[0] = input->name;
    argv[0] = argv[0] ? argv[0] : "a.out";
    for (size_t i = 0; i < count; i++)
        argv[i + 1] = given[i];
    return (char **)argv;
}

// glibc sets aside room for thread-locals only as a process starts. The new process is told what the variable
// was, so that the program never sees the change.
#define TUNABLES "GLIBC_TUNABLES"
#define OLD_TUNABLES "VELD_EXEC_OLD_TUNABLES"

static bool restore_tunables(void)
{
    const char *old = getenv(OLD_TUNABLES);
    if (!old)
        return false;
    if (*old)
        setenv(TUNABLES, old, 1);
    else
        unsetenv(TUNABLES);
    unsetenv(OLD_TUNABLES);
    return true;
}

// Returns if it cannot.
static void start_again_with(const Request *request, const char *tunable)
{
    Arena *arena = &request->words.worker->arena;
    const char *old = getenv(TUNABLES), **argv = NEW_ARRAY(arena, const char *, request->own_count + 3);
    old = old ? old : "";
    argv[0] = "veld";
    argv[1] = "exec";
    memcpy((void *)(argv + 2), (const void *)request->own_arguments, request->own_count * sizeof *argv);
    const char *both = arena_format(arena, "%s%s%s", old, *old ? ":" : "", tunable);
    if (setenv(OLD_TUNABLES, old, 1) == 0 && setenv(TUNABLES, both, 1) == 0)
        execv("/proc/self/exe", (char *const *)argv);
}

// Null if it fails.
static void *load_program(Request *request, char **argv)
{
    Words *words = &request->words;
    Arena *arena = &words->worker->arena;
    const char *arguments[] = {arena_format(arena, "--require-defined=%s", request->entry),
                               arena_format(arena, "--entry=%s", request->entry),
                               request->wants_cxx ? "-lstdc++" : NULL, "-lm", NULL};
    veld_link_options link = {sizeof link, arguments, words->inputs.items, words->inputs.count,
                              .environment = (const char *const *)environ};
    veld_load_options load = {sizeof load, request->wants_debug || is_being_debugged() ? VELD_LOAD_DEBUG : 0,
                              .argv = argv, .envp = environ};
    // Static, so that leak checkers see that it is kept to the end.
    static veld_image *image;
    veld_result *result;
    veld_status status = veld_load(&link, &load, &image, &result);
    const veld_diagnostic *error;
    for (size_t i = 0; !request->has_started_again && (error = veld_result_diagnostic(result, i)); i++)
        if (error->code && same_text(error->code, CODE_STATIC_TLS))
            start_again_with(request, error->subject);
    print_result(result);
    veld_result_free(result);
    if (status == VELD_OK && !veld_image_entry(image))
        diag_error(words->worker, 0, "%s is not defined in an object", request->entry);
    return veld_image_entry(image);
}

int run_exec_subcommand(Worker *worker, size_t count, const char *const *arguments)
{
    size_t own = 0;
    while (own < count && !same_text(arguments[own], "--"))
        own++;
    Request request = {.entry = "main",
                       .own_arguments = arguments,
                       .own_count = count,
                       .has_started_again = restore_tunables()};
    if (!words_start(&request.words, worker, "exec", own, arguments))
        return 1;
    read_options(&request);
    if (!request.wants_help && !request.words.inputs.count && !worker->runtime->error_count)
        diag_error(worker, 0, "no input files");
    if (worker->runtime->error_count)
        return 1;
    if (request.wants_help) {
        text_append(&worker->arena, &worker->runtime->printed, help, strlen(help));
        return 0;
    }

    size_t passed = own < count ? count - own - 1 : 0;
    char **argv = program_arguments(&worker->arena, &request.words, passed, arguments + count - passed);
    program_invocation_name = argv[0];
    program_invocation_short_name = (char *)path_base_name(argv[0]);
    int (*entry)(int, char **, char **) = (int (*)(int, char **, char **))load_program(&request, argv);
    if (!entry)
        return 1;
    errno = 0;
    exit(entry((int)passed + 1, argv, environ));
}
