// Both ends of the link to the virtual machine that runs x32 programs (see machine.py).
//
// On the host, `relay CHANNEL PROGRAM ARG...` stands in for an emulator. It leaves a request in the folder
// that both sides see, and sends the request's name down a serial line. In the machine this is process 1: it
// runs the program with no input, and answers with the name and the exit status.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#define CANNOT_RUN 126
#define MOST_WORDS 4096
#define MOST_SECONDS 300

static FILE *open_in(const char *folder, const char *name, const char *mode)
{
    char path[PATH_MAX];
    FILE *file = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, mode) : NULL;
    if (!file)
        err(CANNOT_RUN, "%s/%s", folder, name);
    return file;
}

// ---- In the machine ----

static char **read_words(const char *request, const char *name)
{
    FILE *file = open_in(request, name, "r");
    char **words = calloc(MOST_WORDS + 1, sizeof *words);
    if (!words)
        err(CANNOT_RUN, "calloc");
    size_t count = 0, room = 0;
    while (count < MOST_WORDS && getdelim(&words[count], &room, '\0', file) > 0)
        count++, room = 0;
    if (count == MOST_WORDS)
        errx(CANNOT_RUN, "%s/%s is too long", request, name);
    words[count] = NULL;
    fclose(file);
    return words;
}

static _Noreturn void start_program(const char *request)
{
    dup2(fileno(open_in("/dev", "null", "r")), STDIN_FILENO);
    dup2(fileno(open_in(request, "output", "w")), STDOUT_FILENO);
    dup2(fileno(open_in(request, "errors", "w")), STDERR_FILENO);
    char **folder = read_words(request, "folder"), **command = read_words(request, "command");
    alarm(MOST_SECONDS);
    if (chdir(folder[0]) == 0)
        execve(command[0], command, read_words(request, "environment"));
    err(CANNOT_RUN, "%s", command[0]);
}

// The kernel's command line gives the shared folder, and then the modules that it takes to mount it.
static _Noreturn void serve(char **arguments)
{
    for (char **module = arguments + 1; *module; module++)
        if (syscall(SYS_finit_module, fileno(open_in("/", *module, "re")), "", 0))
            err(1, "%s", *module);
    char *shared = read_words("/", arguments[0])[0];
    if (mount("dev", "/dev", "devtmpfs", 0, NULL) || mount("proc", "/proc", "proc", 0, NULL) ||
        mount("shared", shared, "9p", 0, "trans=virtio,version=9p2000.L,msize=512000"))
        err(1, "mount");
    FILE *requests = open_in("/dev", "ttyS1", "re");
    struct termios settings;
    tcgetattr(fileno(requests), &settings);
    cfmakeraw(&settings);
    tcsetattr(fileno(requests), TCSANOW, &settings);
    FILE *answers = open_in("/dev", "ttyS1", "we");
    setlinebuf(answers);
    fputs("ready\n", answers);
    for (char request[PATH_MAX]; fgets(request, sizeof request, requests);) {
        request[strcspn(request, "\n")] = '\0';
        int status;
        pid_t child = fork();
        if (child == 0)
            start_program(request);
        if (child < 0 || waitpid(child, &status, 0) < 0)
            err(1, "fork");
        fprintf(answers, "%s %d\n", request,
                WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    }
    err(1, "the serial line");
}

// ---- On the host ----

static void write_words(const char *request, const char *name, char *const *words)
{
    FILE *file = open_in(request, name, "w");
    for (; *words; words++)
        fwrite(*words, 1, strlen(*words) + 1, file);
    if (fclose(file))
        err(CANNOT_RUN, "%s/%s", request, name);
}

static void show(const char *request, const char *name, FILE *to)
{
    FILE *file = open_in(request, name, "r");
    for (int byte; (byte = getc(file)) != EOF;)
        putc(byte, to);
    fclose(file);
    fflush(to);
}

static int ask(const char *channel, char **command)
{
    char request[PATH_MAX], folder[PATH_MAX], answer[2 * PATH_MAX];
    snprintf(request, sizeof request, "%s/XXXXXX", channel);
    if (!mkdtemp(request) || !getcwd(folder, sizeof folder))
        err(CANNOT_RUN, "%s", channel);
    write_words(request, "folder", (char *[]){folder, NULL});
    write_words(request, "command", command);
    write_words(request, "environment", environ);

    // One program runs at a time. An answer with another name is for a caller that was killed.
    FILE *answers = open_in(channel, "line.out", "r"), *requests = open_in(channel, "line.in", "w");
    flock(fileno(answers), LOCK_EX);
    fprintf(requests, "%s\n", request);
    fclose(requests);
    do {
        if (!fgets(answer, sizeof answer, answers))
            errx(CANNOT_RUN, "the virtual machine has stopped");
    } while (strncmp(answer, request, strlen(request)) != 0);
    fclose(answers);
    show(request, "output", stdout);
    show(request, "errors", stderr);
    return (int)strtol(answer + strlen(request), NULL, 10);
}

int main(int count, char **arguments)
{
    if (count < 3)
        errx(CANNOT_RUN, "usage: relay CHANNEL PROGRAM [ARG...]");
    if (strcmp(arguments[0], "/init") == 0)
        serve(arguments + 1);
    return ask(arguments[1], arguments + 2);
}
