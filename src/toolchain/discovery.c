// Each candidate in turn links an empty program. The choice is recorded in a file whose name is a hash of
// all that could change it, so a record is never stale, only unused.
#include "toolchain/discovery.h"

#include "base/diag.h"
#include "base/hash.h"
#include "base/sort.h"
#include "inspect/read.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define RECORDS_KEPT 64
#define RECORD_NAME_LENGTH 16

typedef struct {
    char label[20]; // as a record has it
    char program[8], inner_linker[8];
} Candidate;

static const Candidate candidates[] = {
    {"cc -fuse-ld=mold", "cc", "mold"},
    {"cc -fuse-ld=lld", "cc", "lld"},
    {"cc", "cc"},
    {"clang", "clang"},
    {"ld.lld", "ld.lld"},
    {"ld", "ld"},
};

static const char *on_path(const Job *job, const char *variable, const char *name)
{
    return find_tool(job->arena, variable_in(job->link.environment, variable), name);
}

static const char *inner_linker_path(const Job *job, const Candidate *candidate)
{
    const char *name = arena_format(job->arena, "ld.%s", candidate->inner_linker);
    const char *path = on_path(job, "COMPILER_PATH", name);
    return path ? path : on_path(job, "PATH", name);
}

// False if it is not installed.
static bool locate(const Job *job, const Candidate *candidate, OutsideLinker *linker)
{
    *linker = (OutsideLinker){on_path(job, "PATH", candidate->program),
                              candidate->inner_linker[0] ? candidate->inner_linker : NULL};
    return linker->path && (!linker->inner_linker || inner_linker_path(job, candidate));
}

static bool is_freestanding(const Job *job)
{
    return job->toolchain.flags & (VELD_TOOLCHAIN_NO_CRT | VELD_TOOLCHAIN_NO_LIBC);
}

// Returns 0 or an errno value.
static int write_small_file(const char *path, const char *text)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return errno;
    int error = write_stream(descriptor, text, strlen(text));
    close(descriptor);
    return error;
}

// ---- Probing ----

typedef struct {
    const Job *job;
    const System *system;
    const char *input, *output;
    const Candidate *chosen;
    TextBuffer tried;
} Probe;

// A driver that is not for the target may succeed all the same, and link for its own.
static bool made_program_for_target(const Probe *probe)
{
    const Job *job = probe->job;
    const Platform *platform = &probe->system->platform;
    MappedFile file;
    if (!platform_fits_file(job->worker, platform, probe->output) ||
        file_open(job->worker, probe->output, &file))
        return false;
    const veld_file *program = read_file(job->worker, &file, READ_DEPENDENCIES);
    return program &&
           (is_freestanding(job) || platform->libc == LIBC_MINGW ||
            (program->interpreter && same_text(program->interpreter, platform_loader(job->arena, platform))));
}

static bool passes(const Probe *probe, const OutsideLinker *linker)
{
    const Platform *platform = &probe->system->platform;
    const char *main_function = platform->libc != LIBC_MINGW ? "--defsym=main=_start"
                                : same_text(platform->architecture->name, "i386")
                                    ? "--defsym=_main=_mainCRTStartup"
                                    : "--defsym=main=mainCRTStartup";
    const veld_input inputs[] = {{VELD_INPUT_FILE, probe->input}, {VELD_INPUT_ARGUMENT, main_function}};
    bool is_bare = is_freestanding(probe->job);
    Job trial = *probe->job;
    trial.link = (veld_link_options){.inputs = inputs,
                                     .input_count = is_bare ? 1 : 2,
                                     .output = probe->output,
                                     .kind = is_bare ? VELD_OUTPUT_STATIC_EXECUTABLE : VELD_OUTPUT_PIE};
    trial.argument_count = 0;
    trial.toolchain.flags = is_bare ? VELD_TOOLCHAIN_NO_CRT | VELD_TOOLCHAIN_NO_LIBC : 0;
    TextList words;
    unlink(probe->output);
    return !outside_command(&trial, probe->system, linker, &words) &&
           run_tool(&trial, linker->path, &words, true) == 0 && made_program_for_target(probe);
}

static bool try_candidates(Worker *worker, void *context)
{
    Probe *probe = context;
    int error = write_small_file(probe->input, "!<arch>\n");
    if (error)
        return diag_error(worker, 0, "cannot write %s: %s", probe->input,
                          describe_errno(&worker->arena, error));
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        OutsideLinker linker;
        bool is_installed = locate(probe->job, &candidates[i], &linker);
        if (is_installed && passes(probe, &linker)) {
            probe->chosen = &candidates[i];
            return true;
        }
        text_format(&worker->arena, &probe->tried, "\n>>> %s: %s", candidates[i].label,
                    is_installed ? "it cannot link an empty program for this target" : "not on PATH");
    }
    return diag_error(worker, 0, "found no outside linker for %s%s", probe->system->platform.triple,
                      probe->tried.items);
}

static const Candidate *probe_candidates(const Job *job, const System *system)
{
    const char *parent = variable_in(job->link.environment, "TMPDIR");
    char *folder = arena_format(job->arena, "%s/veld-probe-XXXXXX", parent ? parent : "/tmp");
    char *input = arena_format(job->arena, "%s/empty.a", folder);
    char *output = arena_format(job->arena, "%s/program.exe", folder);
    if (!mkdtemp(folder)) {
        diag_error(job->worker, 0, "cannot create %s: %s", folder, describe_errno(job->arena, errno));
        return NULL;
    }
    size_t length = strlen(folder);
    Probe probe = {job, system, memcpy(input, folder, length), memcpy(output, folder, length)};
    runtime_guard(job->worker, try_candidates, &probe);
    unlink(input);
    unlink(output);
    rmdir(folder);
    return probe.chosen;
}

// ---- Records ----

static void add_tool_to_key(Arena *arena, TextBuffer *key, const char *path)
{
    char resolved[PATH_MAX];
    struct stat status;
    if (path && realpath(path, resolved) && stat(resolved, &status) == 0)
        text_format(arena, key, "%s %" PRIu64 " %" PRIu64, resolved, (uint64_t)status.st_size,
                    file_identity(&status).modified_ns);
    text_append(arena, key, "", 1);
}

static const char *record_name(const Job *job, const System *system)
{
    const char *parts[] = {system->platform.triple, system->root, is_freestanding(job) ? "bare" : "hosted",
                           variable_in(job->link.environment, "PATH"),
                           variable_in(job->link.environment, "COMPILER_PATH")};
    TextBuffer key = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        text_append(job->arena, &key, parts[i] ? parts[i] : "", parts[i] ? strlen(parts[i]) + 1 : 1);
    for (const Candidate *candidate = candidates; candidate < candidates + COUNT_OF(candidates); candidate++)
        add_tool_to_key(job->arena, &key,
                        candidate->inner_linker[0] ? inner_linker_path(job, candidate)
                                                   : on_path(job, "PATH", candidate->program));
    return arena_format(job->arena, "%0*" PRIx64, RECORD_NAME_LENGTH,
                        (uint64_t)XXH3_64bits(key.items, key.count));
}

static const char *record_text(Arena *arena, const Candidate *candidate)
{
    return arena_format(arena, "%s\n", candidate->label);
}

// A record that is being written, or is damaged, matches no candidate.
static const Candidate *read_record(const Job *job, const char *path)
{
    MappedFile file;
    if (file_open(job->worker, path, &file))
        return NULL;
    const char *text = arena_text(job->arena, file.bytes.data, file.bytes.size);
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (same_text(text, record_text(job->arena, &candidates[i])))
            return &candidates[i];
    return NULL;
}

typedef struct {
    const char *path;
    uint64_t time;
} Record;

static int compare_newest_first(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const Record *)b)->time, ((const Record *)a)->time);
}

static void remove_old_records(const Job *job, const char *folder)
{
    VEC(Record) records = {0};
    TextList names = list_directory(job->worker, folder);
    VEC_EACH (name, &names) {
        const char *path = path_join(job->arena, folder, *name);
        struct stat status;
        if (strlen(*name) == RECORD_NAME_LENGTH && stat(path, &status) == 0)
            VEC_PUSH(job->arena, &records, (Record){path, file_identity(&status).modified_ns});
    }
    sort_stable(job->arena, records.items, records.count, sizeof(Record), compare_newest_first, NULL);
    for (uint32_t i = RECORDS_KEPT; i < records.count; i++)
        unlink(records.items[i].path);
}

// Failing to keep a record costs only another probe.
static void write_record(const Job *job, const char *path, const Candidate *chosen)
{
    char *parents = arena_format(job->arena, "%s", path);
    for (char *slash = parents; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(parents, 0700);
    }
    if (write_small_file(path, record_text(job->arena, chosen)) == 0)
        remove_old_records(job, path_directory(job->arena, path));
}

bool discover_linker(const Job *job, const System *system, OutsideLinker *linker)
{
    const char *cache = job->toolchain.cache_directory;
    const char *record =
        cache && *cache ? arena_format(job->arena, "%s/linkers/%s", cache, record_name(job, system)) : NULL;
    const Candidate *chosen = record ? read_record(job, record) : NULL;
    if (chosen && locate(job, chosen, linker))
        return true;
    chosen = runtime_enter_stage(job->worker, "find a linker") ? probe_candidates(job, system) : NULL;
    if (!chosen)
        return false;
    if (record)
        write_record(job, record, chosen);
    return locate(job, chosen, linker) ||
           diag_error(job->worker, 0, "%s is no longer on PATH", chosen->label);
}
