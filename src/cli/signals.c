#include "cli/signals.h"

#include "cli/print.h"
#include "cli/sanitizer.h"

#include <signal.h>
#include <unistd.h>

// A handler has no other way to reach these.
static Runtime *watched_runtime;
static Jobserver *watched_jobserver;
static atomic_flag dying = ATOMIC_FLAG_INIT;

static void die_cleanly(int number)
{
    // Several threads may fault at once. The first one ends the process.
    while (atomic_flag_test_and_set(&dying))
        pause();
    const char *partial_output = watched_runtime->partial_output;
    if (partial_output)
        unlink(partial_output);
    jobserver_give_back(watched_jobserver);
    if (number == SIGBUS)
        print_text(STDERR_FILENO, "veld: error: an input or the output changed size during the link, "
                                  "or the disk is full\n");
    // The signal is blocked here, so it strikes as the handler returns.
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_signal(int number)
{
    struct sigaction action = {.sa_handler = die_cleanly}, before;
    sigfillset(&action.sa_mask);
    // A signal that the caller ignores, as nohup does, stays ignored.
    if (sigaction(number, &action, &before) == 0 && before.sa_handler == SIG_IGN)
        sigaction(number, &before, NULL);
}

void signals_install(Runtime *runtime, Jobserver *jobserver)
{
    watched_runtime = runtime;
    watched_jobserver = jobserver;
    // A write past the file size limit then fails, and is reported like any other.
    signal(SIGXFSZ, SIG_IGN);
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    catch_signal(SIGHUP);
    catch_signal(SIGBUS);
}

void signals_install_rare(void)
{
    catch_signal(SIGQUIT);
    catch_signal(SIGPIPE);
    catch_signal(SIGXCPU);
    catch_signal(SIGABRT);
    if (!UNDER_SANITIZER)
        catch_signal(SIGSEGV);
}
