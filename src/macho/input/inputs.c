#include "macho/input/inputs.h"

#include "base/diag.h"
#include "base/pool.h"
#include "macho/input/members.h"
#include "macho/input/object.h"
#include "macho/options/search.h"
#include "macho/universal.h"
#include "passes/threads.h"

// A dylib's claim to a name has 20 bits for its place.
#define MOST_INPUTS ((1U << 20) - 1)

typedef struct {
    MachoLink *link;
    uint32_t first;
} Batch;

static void start_threads(MachoLink *link, uint64_t useful)
{
    // Tables that are kept by worker exist once there is a resolver.
    if (!link->resolver)
        start_useful_threads(link->worker, link->options->common->threads, useful, link->host->threads_wanted,
                             link->host->context);
}

static void open_input(void *context, Worker *worker, uint32_t index)
{
    const Batch *batch = context;
    MachoInput *input = batch->link->inputs->list.items[batch->first + index];
    const char *path = input->file.path;
    int error = file_open_input(worker, path, &input->file);
    if (error)
        diag_error(worker, DIAG_ORDER(batch->first + index, 0), "cannot open %s: %s", path,
                   describe_errno(&worker->arena, error));
}

static void adopt_target(AppleTarget *target, Bytes bytes)
{
    ObjectTarget found;
    if (!macho_peek_target(bytes, &found))
        return;
    if (!target->arch)
        target->arch = found.arch;
    if (!target->platform && found.arch == target->arch && found.build.platform < APPLE_PLATFORM_COUNT)
        *target = (AppleTarget){found.arch, (ApplePlatform)found.build.platform, found.build.min_version,
                                target->sdk_version ? target->sdk_version : found.build.sdk_version};
}

// What the options leave open, the first object that has it decides.
static bool choose_arch(MachoLink *link)
{
    VEC_EACH (input, &link->inputs->list)
        if (!link->target.arch)
            adopt_target(&link->target, (*input)->file.bytes);
    return link->target.arch || diag_error(link->worker, 0, "-arch is needed: no object file says which");
}

static bool choose_platform(MachoLink *link)
{
    const DarwinOptions *options = link->options;
    AppleTarget *target = &link->target;
    VEC_EACH (input, &link->inputs->list)
        for (uint32_t i = 0; i < (*input)->file_count && !target->platform; i++)
            adopt_target(target, (*input)->files[i].bytes);
    if (!target->platform)
        return diag_error(link->worker, 0, "-platform_version is needed: no object file names a platform");
    bool is_x86 = target->arch == MACHO_X86_64;
    link->cpu_type = is_x86 ? CPU_TYPE_X86_64 : CPU_TYPE_ARM64;
    link->cpu_subtype = is_x86                         ? CPU_SUBTYPE_X86_64_ALL
                        : target->arch == MACHO_ARM64E ? CPU_SUBTYPE_ARM64E | CPU_SUBTYPE_PTRAUTH_ABI
                                                       : CPU_SUBTYPE_ARM64_ALL;
    link->page_size = macho_page_size(target->arch);
    link->uses_chained_fixups = darwin_uses_chained_fixups(options, target);
    link->slides = !options->no_pie || !is_x86 || options->kind != DARWIN_EXECUTABLE;
    if (options->no_pie && !is_x86 && options->kind == DARWIN_EXECUTABLE)
        diag_warning(link->worker, 0, "-no_pie has no effect on %s", macho_arch_name(target->arch));
    if (options->stack_size.value % link->page_size)
        return diag_error(link->worker, 0, "-stack_size must be a multiple of the page size, 0x%x",
                          (unsigned)link->page_size);
    if (options->image_base.given && !link->slides)
        return diag_error(
            link->worker, 0,
            "-image_base is unsupported with -no_pie: the image starts where -pagezero_size ends");
    if (options->image_base.given)
        diag_warning(link->worker, 0, "-image_base has no effect, as dyld chooses the address");
    return true;
}

static void classify_input(void *context, Worker *worker, uint32_t index)
{
    const Batch *batch = context;
    MachoInput *input = batch->link->inputs->list.items[batch->first + index];
    uint64_t order = DIAG_ORDER(batch->first + index, 0);
    const char *path = input->file.path;
    if (!universal_select(worker, batch->link->options, &input->file, batch->link->target.arch, order))
        return;
    Bytes bytes = input->file.bytes;
    if (is_archive(bytes)) {
        input->kind = MACHO_INPUT_ARCHIVE;
        macho_list_members(worker, input, order);
    } else if (is_dylib_input(bytes)) {
        input->kind = MACHO_INPUT_DYLIB;
    } else {
        input->kind = MACHO_INPUT_OBJECT;
        input->file_count = 1;
        input->files = NEW(&worker->arena, MachoFile);
        *input->files = (MachoFile){path, path, .modified = input->file.identity.modified_ns / 1000000000,
                                    .bytes = bytes};
    }
}

static bool is_library(const MachoInput *input)
{
    return input->kind == MACHO_INPUT_ARCHIVE || input->kind == MACHO_INPUT_DYLIB;
}

// A library that is named twice keeps its first place, and gets the flags of both.
static void merge_repeat(MachoLink *link, MachoInput *input)
{
    void **known =
        name_map_at(link->arena, &link->inputs->by_path, input->file.path, strlen(input->file.path));
    MachoInput *first = *known;
    if (!first) {
        *known = input;
        return;
    }
    if (!(input->flags & DARWIN_AUTOLINKED))
        first->flags |= input->flags;
    *input = (MachoInput){input->file};
}

static void check_executable(const MachoLink *link, const MachoInput *input)
{
    if (input->dylib && input->dylib->is_executable && !(input->flags & DARWIN_BUNDLE_LOADER))
        diag_error(link->worker, DIAG_ORDER(input->first_number, 0),
                   "%s: an executable can be linked only with -bundle_loader", input->file.path);
}

static bool number_files(MachoLink *link, uint32_t first)
{
    MachoInputs *inputs = link->inputs;
    for (uint32_t i = first; i < inputs->list.count; i++)
        if (is_library(inputs->list.items[i]))
            merge_repeat(link, inputs->list.items[i]);
    for (uint32_t i = first; i < inputs->list.count; i++) {
        MachoInput *input = inputs->list.items[i];
        input->first_number = inputs->by_number.count;
        for (MachoFile *file = input->files; file && file < input->files + input->file_count; file++) {
            file->number = inputs->by_number.count;
            file->is_hidden = input->flags & DARWIN_HIDDEN;
            VEC_PUSH(link->arena, &inputs->by_number, file);
        }
        if (input->kind == MACHO_INPUT_DYLIB) {
            input->dylib = dylibs_add(inputs->dylib_set, &input->file, DIAG_ORDER(input->first_number, 0));
            input->dylib->flags |= input->flags;
            VEC_PUSH(link->arena, &inputs->by_number, NULL);
        }
    }
    if (!dylibs_load(inputs->dylib_set))
        return false;
    for (uint32_t i = first; i < inputs->list.count; i++)
        check_executable(link, inputs->list.items[i]);
    return !link->worker->runtime->error_count;
}

static bool open_named(MachoLink *link, const DarwinInputList *named)
{
    MachoInputs *inputs = link->inputs;
    Batch batch = {link, inputs->list.count};
    VEC_EACH (name, named) {
        const char *path =
            darwin_find_input(link->worker, link->options, name, DIAG_ORDER(inputs->list.count, 0));
        if (!path ||
            ((name->flags & DARWIN_AUTOLINKED) && name_map_get(&inputs->by_path, path, strlen(path))))
            continue;
        MachoInput *input = NEW(link->arena, MachoInput);
        *input = (MachoInput){{path}, .flags = name->flags};
        VEC_PUSH(link->arena, &inputs->list, input);
    }
    if (inputs->list.count > MOST_INPUTS)
        return diag_error(link->worker, 0, "too many input files (at most %u)", MOST_INPUTS);
    start_threads(link, threads_for_paths(inputs->list.count));
    parallel_for(link->worker, "open files", inputs->list.count - batch.first, open_input, &batch);
    return !link->worker->runtime->error_count;
}

static bool classify_from(MachoLink *link, uint32_t first)
{
    parallel_for(link->worker, "list members", link->inputs->list.count - first, classify_input,
                 &(Batch){link, first});
    return !link->worker->runtime->error_count;
}

bool macho_open_inputs(MachoLink *link)
{
    link->inputs = NEW(link->arena, MachoInputs);
    if (!open_named(link, &link->options->inputs) || !choose_arch(link))
        return false;
    uint64_t weight = 0;
    VEC_EACH (input, &link->inputs->list)
        weight += (*input)->file.bytes.size;
    start_threads(link, threads_for_bytes(weight));
    if (!classify_from(link, 0) || !choose_platform(link))
        return false;
    link->inputs->dylib_set = dylibs_new(link->worker, link->options, &link->target);
    return number_files(link, 0);
}

bool macho_add_inputs(MachoLink *link, const DarwinInputList *named)
{
    uint32_t first = link->inputs->list.count;
    return open_named(link, named) && classify_from(link, first) && number_files(link, first);
}
