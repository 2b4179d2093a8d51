// veld_link(): turns the options into a command line, and gives that to the right linker.
#include "api/banner.h"
#include "api/darwin.h"
#include "api/request.h"
#include "base/diag.h"
#include "toolchain/stage.h"

// The flavor is the dialect of the command line: -flavor NAME if that comes first, or else the program's
// name.
static bool choose_flavor(Job *job, bool *is_darwin)
{
    const char *program = job->link.program, *flavor = starts_with(program, "ld64") ? "darwin" : "gnu";
    if (same_text(program, "lld-link") || same_text(program, "link.exe"))
        flavor = "link";
    if (job->argument_count && same_text(job->link.arguments[0], "-flavor")) {
        if (job->argument_count == 1)
            return diag_error(job->worker, 0, "missing value after -flavor");
        flavor = job->link.arguments[1];
        job->link.arguments += 2;
        job->argument_count -= 2;
    }
    *is_darwin = same_text(flavor, "darwin");
    return *is_darwin || same_text(flavor, "gnu") ||
           diag_error(job->worker, 0, "unsupported flavor: %s (veld reads only gnu and darwin command lines)",
                      flavor);
}

static bool link_here(Job *job, const TextList *words)
{
    Worker *worker = job->worker;
    const Options *options = &result_of(worker)->options;
    if (!request_parse(job, words->count, words->items))
        return false;
    if (options->show_help) {
        banner_write_help(worker);
        return true;
    }
    bool asks_version = options->show_version || options->show_emulations;
    if (asks_version || options->show_version_and_stop || options->verbose)
        banner_write(worker, options, job->link.program);
    if (!banner_write_settings(worker, options))
        return false;
    bool asks = asks_version || options->print_sysroot || options->print_output_format;
    if (options->show_version_and_stop || (asks && !options->verbose && !options->inputs.count))
        return true;
    if (!request_link(job, NULL))
        return false;
    job->written = options->inputs.count || options->default_script ? options->output : NULL;
    return true;
}

static bool link_as_asked(Worker *worker, void *context)
{
    Job job;
    bool is_darwin = false;
    if (!request_accept(worker, context, &job) || !choose_flavor(&job, &is_darwin))
        return false;
    const veld_toolchain *toolchain = &job.toolchain;
    bool is_outside = job.link.kind == VELD_OUTPUT_STATIC_LIBRARY ? toolchain->archiver : toolchain->linker;
    bool to_memory = job.link.flags & VELD_LINK_TO_MEMORY;
    if (is_outside && !job.host.run_tool)
        return invalid_call(worker, "an outside linker or archiver needs the run_tool callback");
    if (is_outside && (to_memory || worker->runtime->memory_files.count))
        return invalid_call(worker, "an outside linker or archiver cannot read or write files in memory");
    if (to_memory && (toolchain->flags & VELD_TOOLCHAIN_BUNDLE))
        return invalid_call(worker, "a bundle cannot be written to memory");

    if (is_darwin ? !link_darwin(&job) : !run_link_stage(&job, link_here))
        return false;
    if (job.written && !to_memory && job.host.committed)
        job.host.committed(job.host.context, job.written);
    return true;
}

veld_status veld_link(const veld_link_options *options, veld_result **result)
{
    return result_run(result, link_as_asked, (void *)options);
}
