// The command. It owns all that belongs to the process: arguments, environment, signals and exit status.
#include "base/diag.h"
#include "base/file.h"
#include "base/trace.h"
#include "cli/banner.h"
#include "cli/cpus.h"
#include "cli/environment.h"
#include "cli/fork.h"
#include "cli/print.h"
#include "cli/sanitizer.h"
#include "cli/signals.h"
#include "cli/subcommands.h"
#include "elf/host.h"

#include <signal.h>
#include <unistd.h>

typedef struct {
    Runtime runtime;
    const char *program;
    const char *const *arguments;
    size_t argument_count;
    Options options;
    Jobserver jobserver;
    Fork split;
    const Subcommand *subcommand;
    int subcommand_status;
} Command;

// Only a large link gets here, so only a large link pays for asking the system and for forking.
static uint32_t threads_wanted(void *context, uint32_t useful)
{
    Command *command = context;
    const Options *options = &command->options;
    // A signal must not find tokens uncounted, or counted by both processes.
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    signals_install_rare();
    uint32_t threads = (uint32_t)min_u64(options->threads ? options->threads : useful, MAX_WORKERS);
    if (!options->threads)
        threads = 1 + jobserver_take(&command->jobserver, cpus_available(threads) - 1);
    if (fork_suits(options))
        fork_start(&command->split);
    // The parent keeps the tokens, so they go back even if the child is killed outright.
    if (command->split.in_child)
        command->jobserver.count = 0;
    sigprocmask(SIG_SETMASK, &before, NULL);

    if (command->split.child) {
        int status = fork_wait(&command->split);
        jobserver_give_back(&command->jobserver);
        _exit(status);
    }
    return threads;
}

// The flavor is the dialect of the command line: -flavor NAME if that comes first, or else the program's
// name.
static bool choose_flavor(Worker *worker, Command *command)
{
    const char *flavor = starts_with(command->program, "ld64") ? "darwin" : "gnu";
    if (same_text(command->program, "lld-link") || same_text(command->program, "link.exe"))
        flavor = "link";
    if (command->argument_count && same_text(command->arguments[0], "-flavor")) {
        if (command->argument_count == 1)
            return diag_error(worker, 0, "missing value after -flavor");
        flavor = command->arguments[1];
        command->arguments += 2;
        command->argument_count -= 2;
    }
    return same_text(flavor, "gnu") ||
           diag_error(worker, 0, "unsupported flavor: %s (veld reads only gnu command lines)", flavor);
}

static bool link_and_time(Worker *worker, Command *command)
{
    const Options *options = &command->options;
    if (options->time || options->time_trace)
        trace_start(worker);
    trace_phase(worker, "options");
    signals_install(&command->runtime, &command->jobserver);
    bool linked = elf_link(worker, options, &(LinkHost){command, threads_wanted});
    trace_phase(worker, NULL);
    if (options->time_trace) {
        TextBuffer json = {0};
        trace_write_json(worker, &json);
        const char *path = options->time_trace_file;
        file_write_text(worker, path ? path : arena_format(&worker->arena, "%s.time-trace", options->output),
                        &json, 1);
    }
    return linked;
}

static bool run(Worker *worker, void *context)
{
    Command *command = context;
    Options *options = &command->options;
    command->subcommand = subcommand_find(command->program, command->argument_count, command->arguments);
    if (command->subcommand) {
        command->subcommand_status =
            command->subcommand->run(worker, command->argument_count - 1, command->arguments + 1);
        return true;
    }
    if (!choose_flavor(worker, command) || !environment_read(worker, options) ||
        !options_parse(worker, options, command->argument_count, command->arguments))
        return false;
    if (options->show_help) {
        banner_write_help(worker);
        subcommands_write_help(worker, command->program);
        return true;
    }
    bool asks_version = options->show_version || options->show_emulations;
    if (asks_version || options->show_version_and_stop || options->verbose)
        banner_write(worker, options, command->program);
    if (options->show_version_and_stop || (asks_version && !options->verbose && !options->inputs.count))
        return true;
    return link_and_time(worker, command);
}

static bool report(Worker *worker, void *context)
{
    Command *command = context;
    // A link that ran out of memory has no finished trace.
    command->options.time &= !command->runtime.out_of_memory;
    print_results(worker, &command->options);
    return true;
}

int main(int argc, char **argv)
{
    // Static, because signal handlers use it until the process is gone.
    static Command command;
    Runtime *runtime = &command.runtime;
    runtime_init(runtime);
    options_init(&command.options);
    command.program = argc ? path_base_name(argv[0]) : "veld";
    command.arguments = (const char *const *)argv + 1;
    command.argument_count = argc ? (size_t)argc - 1 : 0;

    bool succeeded = runtime_guard(&runtime->main, run, &command);
    jobserver_give_back(&command.jobserver);
    runtime_guard(&runtime->main, report, &command);
    if (runtime->out_of_memory)
        print_text(STDERR_FILENO, "veld: error: out of memory\n");

    int status = !succeeded || runtime->error_count || runtime->out_of_memory;
    if (command.subcommand_status)
        status = command.subcommand_status;
    if (UNDER_SANITIZER) {
        runtime_destroy(runtime);
        return status;
    }
    if (command.split.in_child)
        fork_report(&command.split, status);
    // The kernel frees the memory and the mappings faster than we could.
    _exit(status);
}
