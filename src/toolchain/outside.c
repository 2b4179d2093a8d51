#include "toolchain/outside.h"

#include "base/diag.h"
#include "base/file.h"
#include "toolchain/command.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

const char *find_tool(Arena *arena, const char *directories, const char *name)
{
    if (strchr(name, '/'))
        return name;
    for (char *rest = directories ? arena_format(arena, "%s", directories) : NULL; rest;) {
        const char *directory = strsep(&rest, ":");
        const char *path = path_join(arena, *directory ? directory : ".", name);
        if (file_exists(path) && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

const char *require_tool(const Job *job, const char *what, const char *name)
{
    const char *path = find_tool(job->arena, variable_in(job->link.environment, "PATH"), name);
    if (!path)
        diag_error(job->worker, 0, "cannot find the %s %s on PATH", what, name);
    return path;
}

int run_tool(const Job *job, const char *path, const TextList *words, bool quiet)
{
    const char **argv = NEW_ARRAY(job->arena, const char *, words->count + 2);
    argv[0] = path;
    for (uint32_t i = 0; i < words->count; i++)
        argv[i + 1] = words->items[i];
    return job->host.run_tool(job->host.context, argv, quiet);
}

bool run_tool_for_job(const Job *job, const char *path, const TextList *words)
{
    job_show_command(job, path, words);
    if (!runtime_enter_stage(job->worker, "outside tool"))
        return false;
    int status = run_tool(job, path, words, false);
    if (status < 0)
        return diag_error(job->worker, 0, "cannot run %s: %s", path, describe_errno(job->arena, -status));
    return !status || diag_error(job->worker, 0, "%s failed with status %d", path, status);
}

// Any other name is taken for a driver's, as a wrapper script's usually is.
static bool is_direct_linker(const char *name)
{
    static const char patterns[][8] = {"ld",   "ld.*",  "ld-*",  "*-ld", "*-ld.*",
                                       "lld*", "mold*", "veld*", "wild", "gold"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

// `cc` is often a link to clang.
static bool is_clang(const char *path)
{
    char resolved[PATH_MAX];
    return strstr(path_base_name(path), "clang") ||
           (realpath(path, resolved) && strstr(path_base_name(resolved), "clang"));
}

// Null for a linker that has no such option.
static const char *thread_option(const Job *job, const char *linker)
{
    if (!job->link.threads || !linker)
        return NULL;
    if (strstr(linker, "mold"))
        return arena_format(job->arena, "--thread-count=%u", job->link.threads);
    bool takes_count = strstr(linker, "lld") || strstr(linker, "veld") || strstr(linker, "wild");
    return takes_count ? arena_format(job->arena, "--threads=%u", job->link.threads) : NULL;
}

const char *outside_command(const Job *job, const System *system, const OutsideLinker *linker,
                            TextList *words)
{
    const char *name = path_base_name(linker->path);
    if (is_direct_linker(name)) {
        const char *missing = command_for_linker(job, system, words);
        ADD_WORDS(job->arena, words, thread_option(job, name));
        return missing;
    }
    *words = command_for_driver(job, &system->platform, is_clang(linker->path));
    if (linker->inner_linker)
        ADD_WORDS(job->arena, words, arena_format(job->arena, "-fuse-ld=%s", linker->inner_linker));
    const char *threads = thread_option(job, linker->inner_linker);
    if (threads)
        ADD_WORDS(job->arena, words, "-Xlinker", threads);
    return NULL;
}
