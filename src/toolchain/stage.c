#include "toolchain/stage.h"

#include "base/diag.h"
#include "toolchain/bundle.h"
#include "toolchain/command.h"
#include "toolchain/discovery.h"
#include "toolchain/static_library.h"
#include "toolchain/windows.h"

#include <sys/stat.h>
#include <unistd.h>

static bool link_outside(Job *job, const System *system)
{
    OutsideLinker linker = {0};
    if (same_text(job->toolchain.linker, "auto")
            ? !discover_linker(job, system, &linker)
            : !(linker.path = require_tool(job, "linker", job->toolchain.linker)))
        return false;
    TextList words;
    const char *missing = outside_command(job, system, &linker, &words);
    if (missing)
        return diag_error(job->worker, 0, "%s", missing);
    if (!run_tool_for_job(job, linker.path, &words))
        return false;
    job->written = job_output(job);
    return true;
}

static bool link_inside(Job *job, const System *system, OwnLinker link_here)
{
    TextList words;
    const char *missing = command_for_linker(job, system, &words);
    if (missing)
        return diag_error(job->worker, 0, "%s", missing);
    job_show_command(job, "veld", &words);
    if (link_here(job, &words))
        return true;
    if (job->worker->runtime->error_count && system->libc && !system->gcc && !system->builtins)
        diag_note(job->worker, UINT64_MAX, "this link had no compiler runtime: %s",
                  system_describe_missing(job->arena, system, PIECE_OF_RUNTIME, "libgcc.a"));
    return false;
}

static bool settle_kind(Job *job, const Platform *platform)
{
    const uint32_t freestanding = VELD_TOOLCHAIN_NO_CRT | VELD_TOOLCHAIN_NO_LIBC;
    uint32_t flags = job->toolchain.flags;
    veld_output_kind *kind = &job->link.kind;
    if (*kind == VELD_OUTPUT_DEFAULT)
        *kind = platform->libc == LIBC_NONE ? VELD_OUTPUT_STATIC_EXECUTABLE : VELD_OUTPUT_PIE;
    if (platform->libc == LIBC_NONE && *kind != VELD_OUTPUT_RELOCATABLE &&
        (flags & freestanding) != freestanding)
        return diag_error(job->worker, 0,
                          "veld knows no C library for %s: pass --nocrt and --nolibc, and name your own",
                          platform->triple);
    if ((flags & VELD_TOOLCHAIN_ALLOW_UNDEFINED) && *kind != VELD_OUTPUT_SHARED_LIBRARY)
        return diag_error(job->worker, 0, "--allow-undefined-symbols needs --shared");
    return true;
}

static bool check_job(const Job *job)
{
    veld_output_kind kind = job->link.kind;
    bool is_dynamic = kind == VELD_OUTPUT_DEFAULT || kind == VELD_OUTPUT_PIE ||
                      kind == VELD_OUTPUT_FIXED_EXECUTABLE || kind == VELD_OUTPUT_SHARED_LIBRARY;
    if ((job->toolchain.flags & VELD_TOOLCHAIN_BUNDLE) && !is_dynamic)
        return diag_error(job->worker, 0, "--bundle needs an output that can use shared libraries");
    if ((job->link.flags & VELD_LINK_INCREMENTAL) && job->toolchain.linker)
        return diag_error(job->worker, 0, "--incremental needs veld's own linker");
    if (!job->link.input_count && !job->argument_count)
        return diag_error(job->worker, 0, "no input files");
    return true;
}

// An output without its libraries must not look finished.
static bool finish_bundle(Job *job, Bundle *bundle)
{
    if (bundle_copy(job, bundle))
        return true;
    struct stat status;
    if (lstat(job->written, &status) == 0 && S_ISREG(status.st_mode))
        unlink(job->written);
    return false;
}

bool run_link_stage(Job *job, OwnLinker link_here)
{
    if (job->link.toolchain && !check_job(job))
        return false;
    if (job->link.kind == VELD_OUTPUT_STATIC_LIBRARY)
        return make_static_library(job);
    if (!job->link.toolchain) {
        TextList words = command_for_plain_link(job);
        return link_here(job, &words);
    }
    Platform platform;
    if (!platform_choose(job, &platform) || !settle_kind(job, &platform))
        return false;
    if (platform.libc == LIBC_MINGW && !windows_accepts(job))
        return false;
    if (platform.libc == LIBC_MINGW && !job->link.output)
        job->link.output = "a.exe";
    System system = system_find(job, &platform);
    Bundle bundle;
    bool bundles = job->toolchain.flags & VELD_TOOLCHAIN_BUNDLE;
    return (!bundles || bundle_prepare(job, &system, &bundle)) &&
           (job->toolchain.linker ? link_outside(job, &system) : link_inside(job, &system, link_here)) &&
           (!bundles || !job->written || finish_bundle(job, &bundle));
}
