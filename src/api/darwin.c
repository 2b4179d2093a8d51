#include "api/darwin.h"

#include "api/request.h"
#include "base/diag.h"
#include "base/version.h"
#include "macho/host.h"

// The ld64 release whose behaviour build systems may assume.
#define LD64_VERSION "956.6"

static bool add_kind(Job *job, TextList *words)
{
    switch (job->link.kind) {
    case VELD_OUTPUT_DEFAULT:
    case VELD_OUTPUT_PIE:
        return true;
    case VELD_OUTPUT_FIXED_EXECUTABLE:
        ADD_WORDS(job->arena, words, "-no_pie");
        return true;
    case VELD_OUTPUT_SHARED_LIBRARY:
        ADD_WORDS(job->arena, words, "-dylib");
        return true;
    case VELD_OUTPUT_RELOCATABLE:
        ADD_WORDS(job->arena, words, "-r");
        return true;
    default:
        return invalid_call(job->worker, "the darwin flavor makes no static executables or libraries");
    }
}

static bool make_command(Job *job, TextList *words)
{
    Arena *arena = job->arena;
    if (job->link.toolchain)
        return invalid_call(job->worker, "the darwin flavor takes no toolchain");
    if (job->link.flags & VELD_LINK_STRIP)
        ADD_WORDS(arena, words, "-S", "-x");
    if (job->link.output)
        ADD_WORDS(arena, words, "-o", path_as_word(arena, job->link.output));
    for (size_t i = 0; i < job->link.input_count; i++) {
        const veld_input *input = &job->link.inputs[i];
        if (input->kind == VELD_INPUT_SCRIPT)
            return invalid_call(job->worker, "the darwin flavor takes no linker script, such as %s",
                                input->name);
        if (input->kind == VELD_INPUT_LIBRARY || input->kind == VELD_INPUT_DIRECTORY)
            ADD_WORDS(arena, words, input->kind == VELD_INPUT_LIBRARY ? "-l" : "-L", input->name);
        else if (input->kind != VELD_INPUT_UNLISTED)
            ADD_WORDS(arena, words,
                      input->kind == VELD_INPUT_FILE ? path_as_word(arena, input->name) : input->name);
    }
    for (size_t i = 0; i < job->argument_count; i++)
        VEC_PUSH(arena, words, job->link.arguments[i]);
    return add_kind(job, words);
}

static bool read_environment(Job *job, DarwinOptions *options)
{
    const char *const *environment = job->link.environment;
    options->zero_dates = variable_in(environment, "ZERO_AR_DATE");
    options->program_path = variable_in(environment, "PATH");
    const char *oldest = variable_in(environment, "MACOSX_DEPLOYMENT_TARGET");
    options->platform = oldest ? APPLE_MACOS : APPLE_NO_PLATFORM;
    return !oldest || apple_version_parse(oldest, &options->min_version) ||
           diag_error(job->worker, 0, "invalid value for MACOSX_DEPLOYMENT_TARGET: '%s' (expected X[.Y[.Z]])",
                      oldest);
}

// Meson and CMake know ld64 by "PROJECT:ld64-", and clang's build by the number after it.
static void write_version(Job *job, const DarwinOptions *options)
{
    TextBuffer *out = &job->worker->runtime->printed;
    if (options->show_version)
        text_format(job->arena, out,
                    "@(#)PROGRAM:ld  PROJECT:ld64-" LD64_VERSION "  (veld v" VELD_VERSION ")\n"
                    "configured to support archs: arm64 arm64e x86_64\n");
    if (options->show_version_details)
        text_format(job->arena, out,
                    "{\"version\": \"" LD64_VERSION
                    "\", \"architectures\": [\"arm64\", \"arm64e\", \"x86_64\"], "
                    "\"veld\": \"" VELD_VERSION "\"}\n");
}

static bool run_linker(Job *job, const void *options, RelinkOutcome *outcome)
{
    return macho_link(job->worker, options, &(MachoHost){job, request_threads}, outcome);
}

bool link_darwin(Job *job)
{
    Worker *worker = job->worker;
    Options *common = &result_of(worker)->options;
    DarwinOptions *options = NEW(job->arena, DarwinOptions);
    TextList words = {0};
    if (!make_command(job, &words) || !request_take_settings(job) || !read_environment(job, options) ||
        !darwin_options_parse(worker, options, common, words.count, words.items))
        return false;
    if (options->show_help) {
        darwin_options_write_help(job->arena, &worker->runtime->printed);
        return true;
    }
    write_version(job, options);
    if (!options->inputs.count && !options->created_sections.count)
        return options->show_version || options->show_version_details ||
               diag_error(worker, 0, "no input files");
    if (!request_run(job, run_linker, options))
        return false;
    job->written = common->output;
    return true;
}
