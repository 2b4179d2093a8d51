#include "base/cpus.h"

#include "base/bytes.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define NO_LIMIT UINT32_MAX
#define MOST_CPUS 8192

// Leaves `text` empty if the file cannot be read.
static void read_small_file(const char *directory, const char *name, char *text, size_t capacity)
{
    char path[PATH_MAX];
    ssize_t size = 0;
    if ((size_t)snprintf(path, sizeof path, "%s/%s", directory, name) < sizeof path) {
        int descriptor = open(path, O_RDONLY | O_CLOEXEC);
        if (descriptor >= 0) {
            size = read(descriptor, text, capacity - 1);
            close(descriptor);
        }
    }
    text[size > 0 ? size : 0] = 0;
}

// Version 2 has "QUOTA PERIOD" or "max PERIOD" in one file; version 1 has a file each, and -1 for no quota.
static uint64_t quota_of_group(const char *directory, bool version_2)
{
    char text[64], *rest;
    read_small_file(directory, version_2 ? "cpu.max" : "cpu.cfs_quota_us", text, sizeof text);
    long long quota = strtoll(text, &rest, 10);
    if (quota <= 0)
        return NO_LIMIT;
    if (!version_2)
        read_small_file(directory, "cpu.cfs_period_us", rest = text, sizeof text);
    long long period = strtoll(rest, NULL, 10);
    return period > 0 ? (uint64_t)((quota - 1) / period + 1) : NO_LIMIT;
}

// Every ancestor's quota binds too. Walking up also finds a container's own group, which is mounted
// as the root whatever path the kernel gives for it.
static uint64_t quota_along_path(const char *group, bool version_2)
{
    const char *root = version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    char directory[PATH_MAX];
    if ((size_t)snprintf(directory, sizeof directory, "%s%s", root, same_text(group, "/") ? "" : group) >=
        sizeof directory)
        return NO_LIMIT;
    uint64_t least = quota_of_group(directory, version_2);
    for (char *slash; (slash = strrchr(directory + strlen(root), '/'));) {
        *slash = 0;
        least = min_u64(least, quota_of_group(directory, version_2));
    }
    return least;
}

// Each line of the list is ID:CONTROLLERS:PATH, with no controllers for version 2.
static uint64_t control_group_quota(void)
{
    char list[4096];
    read_small_file("/proc/self", "cgroup", list, sizeof list);
    uint64_t least = NO_LIMIT;
    for (char *rest = list, *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (!line)
            continue;
        if (!controllers[0])
            least = min_u64(least, quota_along_path(line, true));
        for (const char *name; (name = strsep(&controllers, ","));)
            if (same_text(name, "cpu"))
                least = min_u64(least, quota_along_path(line, false));
    }
    return least;
}

uint32_t cpus_available(uint32_t wanted)
{
    uint64_t count = wanted;
    cpu_set_t allowed[MOST_CPUS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, allowed) == 0)
        count = min_u64(count, (uint64_t)CPU_COUNT_S(sizeof allowed, allowed));
    return count > 1 ? (uint32_t)min_u64(count, control_group_quota()) : 1;
}
