#include "base/identity.h"

#include <errno.h>
#include <time.h>

// The kernel's clock for files ticks at least every 10 ms. A file system that keeps only seconds may
// round to two.
#define FINE_TICK (NANOSECONDS / 50)
#define COARSE_TICK ((uint64_t)3 * NANOSECONDS)

uint64_t time_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS + (uint64_t)now.tv_nsec;
}

FileIdentity trusted_identity(FileIdentity identity, uint64_t now)
{
    uint64_t tick = identity.changed_ns % NANOSECONDS ? FINE_TICK : COARSE_TICK;
    return identity.changed_ns + tick < now ? identity : (FileIdentity){0};
}

bool same_identity(FileIdentity stored, FileIdentity present)
{
    return stored.inode && memcmp(&stored, &present, sizeof stored) == 0;
}

int path_identity(const char *path, FileIdentity *identity)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno;
    *identity = file_identity(&status);
    return S_ISREG(status.st_mode) ? 0 : S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
}
