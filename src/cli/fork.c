#include "cli/fork.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

// What the child sends that is no exit status.
#define RELEASE_TOKENS 0xff

// Such a path can mean one of this process's descriptors. /dev/shm holds plain files.
static bool is_special(const char *path)
{
    return path &&
           (starts_with(path, "/proc/") || (starts_with(path, "/dev/") && !starts_with(path, "/dev/shm/")));
}

bool fork_suits(const Options *options)
{
    VEC_EACH (input, &options->inputs)
        if (is_special(input->name))
            return false;
    return options->fork && !is_special(options->output) && !is_special(options->map_file) &&
           !is_special(options->time_trace_file);
}

void fork_start(Fork *split)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    // With SIGCHLD ignored, the status of a child that dies would be lost.
    signal(SIGCHLD, SIG_DFL);
    // If the caller closed a standard descriptor the pipe now stands in for it, and would get messages.
    pid_t child = ends[0] > STDERR_FILENO ? fork() : -1;
    if (child != 0)
        close(ends[1]);
    if (child <= 0)
        close(ends[0]);
    if (child >= 0)
        *split = (Fork){.in_child = child == 0, .child = child, .pipe_end = ends[child == 0]};
}

static void send_byte(int descriptor, uint8_t byte)
{
    while (write(descriptor, &byte, 1) < 0 && errno == EINTR)
        continue;
}

void fork_release_tokens(const Fork *split)
{
    send_byte(split->pipe_end, RELEASE_TOKENS);
}

int fork_wait(const Fork *split, Jobserver *jobserver)
{
    uint8_t reported;
    ssize_t got;
    while ((got = read(split->pipe_end, &reported, 1)) < 0 ? errno == EINTR
                                                           : got && reported == RELEASE_TOKENS)
        if (got > 0)
            jobserver_give_back(jobserver);
    if (got == 1)
        return reported;
    int status;
    while (waitpid(split->child, &status, 0) < 0)
        if (errno != EINTR)
            return 1;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void fork_report(const Fork *split, int status)
{
    dup2(split->pipe_end, STDIN_FILENO);
    // Kernels before 5.9 lack close_range. Their other descriptors close a moment later, at exit.
    if (syscall(SYS_close_range, STDOUT_FILENO, ~0U, 0) != 0) {
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
    }
    send_byte(STDIN_FILENO, (uint8_t)status);
}
