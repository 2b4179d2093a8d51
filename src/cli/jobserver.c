#include "cli/jobserver.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// Copies the value of the last jobserver option in `flags`. Variables follow a lone `--`.
static bool find_address(const char *flags, char *address, size_t capacity)
{
    bool found = false;
    while (flags && *(flags += strspn(flags, " \t")) && !starts_with(flags, "-- ")) {
        bool wanted = starts_with(flags, "--jobserver-auth=") || starts_with(flags, "--jobserver-fds=");
        if (wanted)
            flags = strchr(flags, '=') + 1;
        size_t length = 0;
        for (; *flags && *flags != ' ' && *flags != '\t'; flags++) {
            flags += flags[0] == '\\' && flags[1];
            if (wanted && length + 1 < capacity)
                address[length++] = *flags;
        }
        if (wanted)
            address[length] = 0;
        found |= wanted;
    }
    return found;
}

// Opening the pipe afresh gives a non-blocking descriptor without changing the one that others share.
static int open_fifo(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        return -1;
    return open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

// The address is READ,WRITE. make closes both for most commands yet leaves them in MAKEFLAGS, so the
// numbers count only if they are still two ends of one pipe.
static int open_inherited_pipe(const char *address)
{
    char *end;
    long reader = strtol(address, &end, 10), writer = *end == ',' ? strtol(end + 1, &end, 10) : -1;
    struct stat read_end, write_end;
    if (*end || reader <= STDERR_FILENO || writer <= STDERR_FILENO || reader > INT_MAX || writer > INT_MAX ||
        fstat((int)reader, &read_end) != 0 || fstat((int)writer, &write_end) != 0 ||
        read_end.st_dev != write_end.st_dev || read_end.st_ino != write_end.st_ino)
        return -1;
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%ld", reader);
    return open_fifo(path);
}

static int open_jobserver(const char *variable)
{
    char address[PATH_MAX];
    if (!find_address(getenv(variable), address, sizeof address))
        return -1;
    return starts_with(address, "fifo:") ? open_fifo(address + strlen("fifo:"))
                                         : open_inherited_pipe(address);
}

uint32_t jobserver_take(Jobserver *jobserver, uint32_t wanted)
{
    if (!wanted)
        return 0;
    jobserver->descriptor = open_jobserver("CARGO_MAKEFLAGS");
    if (jobserver->descriptor < 0)
        jobserver->descriptor = open_jobserver("MAKEFLAGS");
    if (jobserver->descriptor < 0)
        return wanted;
    ssize_t got = read(jobserver->descriptor, jobserver->tokens, min_u64(wanted, sizeof jobserver->tokens));
    jobserver->count = got > 0 ? (uint32_t)got : 0;
    return jobserver->count;
}

void jobserver_give_back(Jobserver *jobserver)
{
    // The very bytes that were read go back: make gives their values a meaning.
    uint32_t count = atomic_exchange(&jobserver->count, 0);
    while (count && write(jobserver->descriptor, jobserver->tokens, count) < 0 && errno == EINTR)
        continue;
}
