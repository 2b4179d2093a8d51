#include "cli/linking.h"

#include "api/result.h"
#include "base/cpus.h"
#include "cli/fork.h"
#include "cli/handling_script.h"
#include "cli/plugin_exit.h"
#include "cli/print.h"
#include "cli/sanitizer.h"
#include "cli/signals.h"
#include "cli/subcommands.h"
#include "cli/tools.h"

#include <signal.h>
#include <unistd.h>

typedef struct {
    const char *program;
    veld_result *result;
    bool has_started;
    Jobserver jobserver;
    Fork split;
} Process;

static int note_stage(void *context, const char *stage)
{
    (void)stage;
    Process *process = context;
    if (!process->has_started)
        signals_install(&process->result->runtime, &process->jobserver);
    process->has_started = true;
    return 0;
}

// Only a large link gets here, so only a large link pays for asking the system and for forking.
static unsigned choose_thread_count(void *context, unsigned useful)
{
    Process *process = context;
    const Options *options = &process->result->options;
    // A signal must not find tokens uncounted, or counted by both processes.
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    signals_install_rare();
    uint32_t threads = (uint32_t)min_u64(options->threads ? options->threads : useful, MAX_WORKERS);
    if (!options->threads)
        threads = 1 + jobserver_take(&process->jobserver, cpus_available(threads) - 1);
    if (fork_suits(options))
        fork_start(&process->split);
    // The parent keeps the tokens, so they go back even if the child is killed outright.
    if (process->split.in_child)
        process->jobserver.count = 0;
    sigprocmask(SIG_SETMASK, &before, NULL);

    if (process->split.child) {
        int status = fork_wait(&process->split, &process->jobserver);
        jobserver_give_back(&process->jobserver);
        _exit(status);
    }
    return threads;
}

// Our threads are idle while the compiler runs, and gcc's jobs want the tokens.
static void plugin_starting(void *context)
{
    Process *process = context;
    jobserver_give_back(&process->jobserver);
    if (process->split.in_child)
        fork_release_tokens(&process->split);
    print_results_if_plugin_exits(&process->result->runtime, &process->result->options);
}

static bool add_subcommands_to_help(Worker *worker, void *context)
{
    subcommands_write_help(worker, ((const Process *)context)->program);
    return true;
}

static bool print_guarded(Worker *worker, void *context)
{
    Options *options = context;
    // A link that ran out of memory has no finished trace.
    options->time &= !worker->runtime->out_of_memory;
    print_results(worker, options);
    if (options->error_script)
        run_error_script(worker, options);
    return true;
}

bool print_result(veld_result *result)
{
    if (result)
        runtime_guard(&result->runtime.main, print_guarded, &result->options);
    if (result && !result->runtime.out_of_memory)
        return !result->runtime.error_count;
    print_text(STDERR_FILENO, "veld: error: out of memory\n");
    return false;
}

int link_and_exit(veld_link_options options)
{
    // Static, because signal handlers use it until the process is gone.
    static Process process;
    process.program = options.program ? options.program : "";
    veld_host host = {sizeof host,
                      &process,
                      .progress = note_stage,
                      .thread_count = choose_thread_count,
                      .run_tool = run_outside_tool,
                      .plugin_starting = plugin_starting};
    options.host = &host;
    options.environment = (const char *const *)environ;
    veld_status outcome = veld_link(&options, &process.result);
    jobserver_give_back(&process.jobserver);
    if (outcome == VELD_OK && process.result->options.show_help)
        runtime_guard(&process.result->runtime.main, add_subcommands_to_help, &process);

    int status = !print_result(process.result) || outcome != VELD_OK;
    if (UNDER_SANITIZER) {
        veld_result_free(process.result);
        return status;
    }
    if (process.split.in_child)
        fork_report(&process.split, status);
    // The kernel frees the memory and the mappings faster than we could.
    _exit(status);
}
