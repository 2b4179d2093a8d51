// What lies around a link for one processor: universal files, --incremental and -dependency_info.
#include "base/diag.h"
#include "base/pool.h"
#include "base/sort.h"
#include "base/version.h"
#include "macho/host.h"
#include "macho/universal.h"

#include <limits.h>
#include <unistd.h>

// What a universal link is taken to keep busy, for each slice, before anything is known of its size.
#define THREADS_PER_SLICE 8

// Each slice is a whole link, into memory, on a runtime of its own.
typedef struct {
    Runtime runtime;
    DarwinOptions options;
    MachoArch arch;
    uint32_t threads;
    bool is_linked;
} Slice;

typedef struct {
    const DarwinOptions *options;
    const MachoHost *host;
    RelinkOutcome *outcome;
    Slice *slices;
    uint32_t slice_count;
} Driver;

static uint32_t threads_for_slice(void *context, uint32_t useful)
{
    return (uint32_t)min_u64(useful, ((const Slice *)context)->threads);
}

static bool link_slice_guarded(Worker *worker, void *context)
{
    Slice *slice = context;
    return macho_link_arch(worker, &slice->options, slice->arch, &(MachoHost){slice, threads_for_slice});
}

static void link_slice(void *context, Worker *worker, uint32_t index)
{
    (void)worker;
    Slice *slice = &((Driver *)context)->slices[index];
    slice->is_linked = runtime_guard(&slice->runtime.main, link_slice_guarded, slice);
}

static const char *path_for_arch(Arena *arena, const char *path, MachoArch arch)
{
    return path ? arena_format(arena, "%s.%s", path, macho_arch_name(arch)) : NULL;
}

static void add_slice(Worker *worker, Driver *driver, MachoArch arch, uint32_t threads)
{
    const Runtime *whole = worker->runtime;
    Slice *slice = &driver->slices[driver->slice_count];
    *slice = (Slice){.options = *driver->options, .arch = arch, .threads = threads};
    slice->options.map_file = path_for_arch(&worker->arena, slice->options.map_file, arch);
    slice->options.lto_object_path = path_for_arch(&worker->arena, slice->options.lto_object_path, arch);
    runtime_init(&slice->runtime);
    driver->slice_count++;
    slice->runtime.fatal_warnings = whole->fatal_warnings;
    slice->runtime.no_warnings = whole->no_warnings;
    slice->runtime.lists_file_uses = whole->lists_file_uses;
    slice->runtime.memory_files = whole->memory_files;
    slice->runtime.memory_output.path = driver->options->common->output;
}

static void copy_text(Arena *arena, const char **text)
{
    if (*text)
        *text = arena_text(arena, *text, strlen(*text));
}

// The messages outlive the slice's memory.
static void take_diagnostic(Worker *worker, const Slice *slice, const Diagnostic *original)
{
    Arena *arena = &worker->arena;
    Diagnostic copy = {original->severity, 0, 0, original->message, original->code, original->subject,
                       original->position};
    copy_text(arena, &copy.message);
    copy_text(arena, &copy.subject);
    copy_text(arena, &copy.position.file);
    VEC_EACH (detail, &original->details) {
        diagnostic_add_detail(arena, &copy, detail->kind, detail->text, detail->place);
        InputPlace *place = &VEC_LAST(&copy.details)->place;
        place->origin = NULL;
        copy_text(arena, &VEC_LAST(&copy.details)->text);
        copy_text(arena, &place->object);
        copy_text(arena, &place->section);
        copy_text(arena, &place->symbol);
        copy_text(arena, &place->source.file);
    }
    diagnostic_add_detail(arena, &copy, DETAIL_NOTE,
                          arena_format(arena, "in the link for %s", macho_arch_name(slice->arch)),
                          (InputPlace){0});
    diag_report(worker, copy);
}

static void take_results(Worker *worker, Slice *slice)
{
    Runtime *runtime = &slice->runtime;
    if (runtime->out_of_memory)
        arena_out_of_memory(&worker->arena);
    for (uint32_t i = 0; i < runtime->worker_count; i++)
        VEC_EACH (use, &runtime_worker(runtime, i)->file_uses)
            file_note_use(worker, *use);
    const DiagnosticList *diagnostics = diag_gather(runtime);
    VEC_EACH (diagnostic, diagnostics)
        take_diagnostic(worker, slice, diagnostic);
    if (runtime->printed.count)
        text_append(&worker->arena, &worker->runtime->printed, runtime->printed.items,
                    runtime->printed.count);
    if (runtime->reuse_obstacle)
        forbid_reuse(worker, arena_format(&worker->arena, "%s", runtime->reuse_obstacle));
}

// Sorting the messages takes the slice's own memory, which has no guard outside its link.
static bool sort_diagnostics(Worker *worker, void *context)
{
    (void)context;
    return diag_gather(worker->runtime);
}

static bool link_universal(Worker *worker, Driver *driver)
{
    const DarwinOptions *options = driver->options;
    uint32_t count = options->archs.count;
    if (!runtime_enter_stage(worker, "link slices"))
        return false;
    uint32_t threads = driver->host->threads_wanted(driver->host->context, options->common->threads
                                                                               ? options->common->threads
                                                                               : count * THREADS_PER_SLICE);
    pool_start(worker, (uint32_t)min_u64(threads, count));
    // A caller's own pool cannot be entered again from one of its tasks.
    uint32_t share = worker->runtime->host.run_parallel ? 1 : (uint32_t)max_u64(threads / count, 1);
    driver->slices = NEW_ARRAY(&worker->arena, Slice, count);
    VEC_EACH (arch, &options->archs)
        add_slice(worker, driver, *arch, share);
    parallel_for(worker, "slices", count, link_slice, driver);

    Bytes *contents = NEW_ARRAY(&worker->arena, Bytes, count);
    bool are_linked = true;
    for (uint32_t i = 0; i < count; i++) {
        Slice *slice = &driver->slices[i];
        runtime_guard(&slice->runtime.main, sort_diagnostics, NULL);
        take_results(worker, slice);
        contents[i] = slice->runtime.memory_output.bytes;
        are_linked &= slice->is_linked;
    }
    return diag_checkpoint(worker) && are_linked && runtime_enter_stage(worker, "write") &&
           universal_write(worker, options->common->output, contents, count, options->kind != DARWIN_OBJECT);
}

static int compare_records(const void *a, const void *b, const void *context)
{
    (void)context;
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// Each record is a byte for its kind, and a string with its NUL.
static bool write_dependency_info(Worker *worker, const DarwinOptions *options)
{
    enum { RECORD_INPUT = 0x10, RECORD_NOT_FOUND = 0x11, RECORD_OUTPUT = 0x40 };
    static const char version_record[] = "\0veld " VELD_VERSION;
    Arena *arena = &worker->arena;
    TextList records = {0};
    VEC_EACH (path, &options->list_files)
        VEC_PUSH(arena, &records, arena_format(arena, "%c%s", RECORD_INPUT, *path));
    for (uint32_t i = 0; i < worker->runtime->worker_count; i++) {
        VEC_EACH (use, &runtime_worker(worker->runtime, i)->file_uses) {
            int kind = use->role == FILE_WAS_WRITTEN  ? RECORD_OUTPUT
                       : use->role == FILE_WAS_ABSENT ? RECORD_NOT_FOUND
                                                      : RECORD_INPUT;
            VEC_PUSH(arena, &records, arena_format(arena, "%c%s", kind, use->path));
        }
    }
    sort_stable(arena, records.items, records.count, sizeof(const char *), compare_records, NULL);
    TextBuffer text = {0};
    text_append(arena, &text, version_record, sizeof version_record);
    VEC_EACH (record, &records)
        if (record == records.items || !same_text(record[-1], *record))
            text_append(arena, &text, *record, strlen(*record) + 1);
    return file_write_text(worker, options->dependency_info, &text, 1);
}

static bool link_in_full(Worker *worker, void *context)
{
    Driver *driver = context;
    const DarwinOptions *options = driver->options;
    worker->runtime->lists_file_uses |= options->dependency_info != NULL;
    MachoArch only = options->archs.count ? options->archs.items[0] : MACHO_NO_ARCH;
    bool is_linked = options->archs.count > 1 ? link_universal(worker, driver)
                                              : macho_link_arch(worker, options, only, driver->host);
    return is_linked && (!options->dependency_info || write_dependency_info(worker, options));
}

// All that the output depends on, other than the files that the link itself opens.
static TextList describe_request(Arena *arena, const DarwinOptions *options)
{
    TextList words = {0};
    const TextList *parts[] = {&options->words, &options->list_texts, &options->library_paths,
                               &options->framework_paths};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        VEC_EACH (word, parts[i])
            VEC_PUSH(arena, &words, *word);
    // The debug map holds absolute paths.
    char directory[PATH_MAX];
    VEC_PUSH(arena, &words,
             arena_format(arena, "%d %u %s", options->zero_dates, options->min_version,
                          getcwd(directory, sizeof directory) ? directory : ""));
    return words;
}

static bool link_as_asked(Worker *worker, void *context)
{
    Driver *driver = context;
    const DarwinOptions *options = driver->options;
    const Options *common = options->common;
    if (!common->incremental)
        return link_in_full(worker, driver);
    ReuseRequest request = {common->output,
                            describe_request(&worker->arena, options),
                            .only_prepares = common->incremental == INCREMENTAL_PREPARE,
                            .explains = common->incremental_explain,
                            .uses_times = !options->zero_dates && !options->strip_debug_map,
                            link_in_full,
                            driver};
    return link_unless_unchanged(worker, &request, driver->outcome);
}

bool macho_link(Worker *worker, const DarwinOptions *options, const MachoHost *host, RelinkOutcome *outcome)
{
    Driver driver = {options, host, outcome};
    bool is_linked = runtime_guard(worker, link_as_asked, &driver);
    runtime_discard_output(worker->runtime);
    for (uint32_t i = 0; i < driver.slice_count; i++)
        runtime_destroy(&driver.slices[i].runtime);
    return is_linked;
}
