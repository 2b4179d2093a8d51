#include "cli/plugin_exit.h"

#include "cli/print.h"
#include "lto/plugin.h"

#include <stdlib.h>
#include <unistd.h>

// An exit handler has no other way to reach these.
static Runtime *watched_runtime;
static const Options *watched_options;

static bool report(Worker *worker, void *context)
{
    (void)context;
    plugin_report_messages(worker);
    print_results(worker, watched_options);
    return !worker->runtime->error_count;
}

// The link's own thread is waiting for the plugin's, so its worker is free.
static void before_exit(void)
{
    if (plugin_is_running() && !runtime_guard(&watched_runtime->main, report, NULL))
        _exit(1);
}

void print_results_if_plugin_exits(Runtime *runtime, const Options *options)
{
    watched_runtime = runtime;
    watched_options = options;
    atexit(before_exit);
}
