#include "api/request.h"

#include "api/environment.h"
#include "base/cpus.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/trace.h"
#include "elf/relink/incremental.h"
#include "pe/host.h"

#define LINK_FLAGS (VELD_LINK_TO_MEMORY | VELD_LINK_STRIP | VELD_LINK_INCREMENTAL)
#define TOOLCHAIN_FLAGS (2 * VELD_TOOLCHAIN_VERBOSE - 1)

static bool accept_input(Worker *worker, const veld_input *input, size_t index)
{
    bool is_file = input->kind == VELD_INPUT_FILE || input->kind == VELD_INPUT_SCRIPT;
    if ((unsigned)input->kind > VELD_INPUT_UNLISTED)
        return invalid_call(worker, "input %zu is of an unknown kind", index);
    if (!input->name || (!input->name[0] && input->kind != VELD_INPUT_ARGUMENT))
        return invalid_call(worker, "input %zu has no name", index);
    if (!input->data)
        return (!input->size && input->kind != VELD_INPUT_UNLISTED) ||
               invalid_call(worker, "input %s has no data", input->name);
    if (!is_file && input->kind != VELD_INPUT_UNLISTED)
        return invalid_call(worker, "input %s has data, but is not a file", input->name);
    const char *path = is_file ? path_as_word(&worker->arena, input->name) : input->name;
    return file_add_in_memory(worker, path, (Bytes){input->data, input->size}) ||
           invalid_call(worker, "two inputs in memory are named %s", input->name);
}

bool request_accept(Worker *worker, const veld_link_options *options, Job *job)
{
    *job = (Job){worker, &worker->arena};
    if (!options)
        return invalid_call(worker, "the options are null");
    if (!COPY_VERSIONED(worker, veld_link_options, environment, &job->link, options) ||
        !COPY_VERSIONED(worker, veld_toolchain, cache_directory, &job->toolchain, job->link.toolchain) ||
        !COPY_VERSIONED(worker, veld_host, run_tool, &job->host, job->link.host))
        return false;
    if ((unsigned)job->link.kind > VELD_OUTPUT_STATIC_LIBRARY || (job->link.flags & ~(uint32_t)LINK_FLAGS) ||
        (job->toolchain.flags & ~(uint32_t)TOOLCHAIN_FLAGS))
        return invalid_call(worker, "the options have an output kind or a flag that is unknown");
    if (job->link.input_count && !job->link.inputs)
        return invalid_call(worker, "the inputs are null");
    for (size_t i = 0; i < job->link.input_count; i++)
        if (!accept_input(worker, &job->link.inputs[i], i))
            return false;
    while (job->link.arguments && job->link.arguments[job->argument_count])
        job->argument_count++;
    if (!job->link.program)
        job->link.program = "veld";
    worker->runtime->host = (RuntimeHost){job->host.context, job->host.progress, job->host.run_parallel,
                                          .plugin_starting = job->host.plugin_starting};
    return true;
}

bool request_take_settings(Job *job)
{
    Options *options = &result_of(job->worker)->options;
    if (!environment_read(job->worker, job->link.environment, options))
        return false;
    if (job->link.flags & VELD_LINK_INCREMENTAL)
        options->incremental = INCREMENTAL_AUTO;
    if (job->link.threads)
        options->threads = (uint32_t)min_u64(job->link.threads, MAX_WORKERS);
    return true;
}

bool request_parse(Job *job, size_t count, const char *const *words)
{
    return request_take_settings(job) &&
           options_parse(job->worker, &result_of(job->worker)->options, count, words);
}

uint32_t request_threads(void *context, uint32_t useful)
{
    const Job *job = context;
    if (job->host.thread_count)
        return job->host.thread_count(job->host.context, useful);
    return result_of(job->worker)->options.threads ? useful : cpus_available(useful);
}

static void write_time_trace(Worker *worker, const Options *options)
{
    TextBuffer json = {0};
    trace_write_json(worker, &json);
    const char *path = options->time_trace_file;
    file_write_text(worker, path ? path : arena_format(&worker->arena, "%s.time-trace", options->output),
                    &json, 1);
}

static void publish_relink(veld_result *result, const RelinkOutcome *outcome)
{
    result->has_relinked = true;
    result->relink = outcome->kind == RELINK_REUSED ? (veld_relink){VELD_RELINK_REUSED}
                     : outcome->kind == RELINK_PATCHED
                         ? (veld_relink){VELD_RELINK_PATCHED, NULL, outcome->bytes_written}
                         : (veld_relink){VELD_RELINK_FULL, outcome->reason};
}

bool request_run(Job *job, FormatLinker linker, const void *context)
{
    Worker *worker = job->worker;
    const Options *options = &result_of(worker)->options;
    if (job->link.flags & VELD_LINK_TO_MEMORY)
        worker->runtime->memory_output.path = options->output;
    if (options->time || options->time_trace)
        trace_start(worker);
    RelinkOutcome outcome = {0};
    bool linked = runtime_enter_stage(worker, "options") && linker(job, context, &outcome);
    trace_phase(worker, NULL);
    if (linked && (outcome.kind != RELINK_LINKED_IN_FULL || outcome.reason))
        publish_relink(result_of(worker), &outcome);
    if (options->time_trace)
        write_time_trace(worker, options);
    return linked;
}

static bool link_elf(Job *job, const void *observer, RelinkOutcome *outcome)
{
    return elf_link(job->worker, &result_of(job->worker)->options,
                    &(LinkHost){job, request_threads, .observer = observer, .relink_outcome = outcome});
}

static bool link_pe(Job *job, const void *context, RelinkOutcome *outcome)
{
    (void)context;
    return pe_link(
        job->worker, &result_of(job->worker)->options,
        &(PeHost){job, request_threads, outcome, variable_in(job->link.environment, "SOURCE_DATE_EPOCH")});
}

bool request_link(Job *job, const LinkObserver *observer)
{
    Options *options = &result_of(job->worker)->options;
    if (pe_is_asked_for(job->worker, options)) {
        options->output = pe_output_path(job->arena, options);
        return observer ? diag_error(job->worker, 0, "code for Windows cannot be loaded into this process")
                        : request_run(job, link_pe, NULL);
    }
    if (options->pe.first_given)
        return diag_error(job->worker, 0, "unsupported option: %s (only for a Windows image)",
                          options->pe.first_given);
    return request_run(job, link_elf, observer);
}
