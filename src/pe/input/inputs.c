#include "pe/input/inputs.h"

#include "base/pool.h"
#include "passes/archive_index.h"
#include "passes/threads.h"
#include "pe/arch/target.h"
#include "pe/host.h"
#include "pe/input/lists.h"
#include "pe/input/object.h"
#include "pe/input/search.h"
#include "pe/options/supported.h"
#include "script/text.h"

#include <strings.h>

bool pe_has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path);
    return length >= strlen(suffix) && strcasecmp(path + length - strlen(suffix), suffix) == 0;
}

// Only a file that can be read twice is looked at.
static bool starts_with_coff(Worker *worker, const Options *options)
{
    VEC_EACH (input, &options->inputs) {
        if (input->kind != INPUT_PATH || input->state.binary || pe_has_suffix(input->name, ".def") ||
            pe_has_suffix(input->name, ".res"))
            continue;
        struct stat status;
        MappedFile file;
        bool can_reread = name_map_get(&worker->runtime->memory_files, input->name, strlen(input->name)) ||
                          (stat(input->name, &status) == 0 && S_ISREG(status.st_mode));
        return can_reread && !file_open(worker, input->name, &file) && pe_machine_of(worker, &file);
    }
    return false;
}

bool pe_is_asked_for(Worker *worker, const Options *options)
{
    if (options->emulation)
        return pe_target_by_emulation(options->emulation) || pe_is_hybrid_emulation(options->emulation);
    worker->runtime->is_muted = true;
    bool is_coff = starts_with_coff(worker, options);
    worker->runtime->is_muted = false;
    return is_coff;
}

static void start_threads(PeLink *link, uint64_t useful)
{
    start_useful_threads(link->worker, link->options->threads, useful, link->host->threads_wanted,
                         link->host->context);
}

static PeInput *add_input(PeLink *link, PeRole role, const MappedFile *file, InputState state)
{
    PeInput *input = NEW(link->arena, PeInput);
    *input = (PeInput){role, *file, state, .file_count = 1};
    VEC_PUSH(link->arena, &link->inputs->list, input);
    return input;
}

const char *pe_file_key(Arena *arena, const MappedFile *file)
{
    return file->identity.inode ? arena_format(arena, "%llx:%llx", (unsigned long long)file->identity.device,
                                               (unsigned long long)file->identity.inode)
                                : file->path;
}

// Order does not matter and the first mention wins, so a second adds only --whole-archive.
static PeInput *add_archive(PeLink *link, const MappedFile *file, InputState state)
{
    PeInputs *inputs = link->inputs;
    const char *key = pe_file_key(link->arena, file);
    void **known = name_map_at(link->arena, &inputs->archives, key, strlen(key));
    PeInput *input = *known;
    Archive archive;
    if (input) {
        input->state.whole_archive |= state.whole_archive;
    } else if (archive_open(link->worker, file, 0, &archive)) {
        *known = input = add_input(link, PE_ROLE_ARCHIVE, file, state);
        input->archive = archive;
        // Most of an archive is never needed, and least of an import library.
        inputs->weight += archive_bulk(&archive) / (state.whole_archive ? 1 : 8);
    }
    return input;
}

PeInput *pe_add_input(PeLink *link, const MappedFile *file, InputState state)
{
    PeInputs *inputs = link->inputs;
    PeContent content = pe_identify(file->bytes).content;
    if (content == PE_CONTENT_ARCHIVE)
        return add_archive(link, file, state);
    if (content == PE_CONTENT_RESOURCES) {
        VEC_PUSH(link->arena, &inputs->resource_files, *file);
    } else if (pe_has_suffix(file->path, ".def")) {
        def_file_parse(link->worker, file->path, file->bytes, link->has_underscores, &inputs->def);
    } else if (content == PE_CONTENT_UNKNOWN && file->bytes.size && looks_like_script(file->bytes)) {
        pe_add_input_list(link, file, state);
    } else if (content == PE_CONTENT_UNKNOWN) {
        diag_error(link->worker, 0, "%s: %s", file->path,
                   bytes_start_with(file->bytes, "\177ELF")
                       ? "an ELF file cannot be linked into a Windows image"
                       : "unknown file type: not a COFF object, an archive, a DLL, or a .def or .res file");
    } else {
        inputs->weight += content == PE_CONTENT_IMAGE ? 0 : file->bytes.size;
        return add_input(link, PE_ROLE_FILE, file, state);
    }
    VEC_PUSH(link->arena, &inputs->other_paths, file->path);
    return NULL;
}

typedef struct {
    const InputArgument *argument;
    MappedFile file;
    int error;
} Opened;

static void open_path(void *context, Worker *worker, uint32_t index)
{
    Opened *opened = (Opened *)context + index;
    if (opened->argument->kind != INPUT_PATH)
        return;
    opened->error = file_open_input(worker, opened->argument->name, &opened->file);
    // The ordered step looks at the first bytes of each file; take that page fault here.
    if (!opened->error && opened->file.bytes.size)
        (void)*(const volatile uint8_t *)opened->file.bytes.data;
}

static bool choose_target(PeLink *link, const Opened *opened)
{
    const Options *options = link->options;
    link->target = options->emulation ? pe_target_by_emulation(options->emulation) : NULL;
    for (uint32_t i = 0; !link->target && i < options->inputs.count; i++) {
        uint16_t machine = opened[i].error ? COFF_MACHINE_NONE : pe_machine_of(link->worker, &opened[i].file);
        link->target = pe_target_by_machine(machine);
        if (!pe_check_machine(link, link->worker, &(PeFile){.path = opened[i].file.path}, machine))
            return false;
    }
    if (!link->target)
        return diag_error(link->worker, 0, "no input says which processor to link for; use -m");
    Choice underscores = options->pe.leading_underscore;
    link->has_underscores =
        underscores ? underscores == CHOICE_YES : link->target->machine == COFF_MACHINE_I386;
    return true;
}

bool pe_open_inputs(PeLink *link)
{
    const Options *options = link->options;
    PeInputs *inputs = link->inputs = NEW(link->arena, PeInputs);
    uint32_t count = options->inputs.count;
    Opened *opened = NEW_ARRAY(link->arena, Opened, count);
    for (uint32_t i = 0; i < count; i++)
        opened[i].argument = &options->inputs.items[i];
    start_threads(link, threads_for_paths(count));
    parallel_for(link->worker, "open files", count, open_path, opened);
    if (!choose_target(link, opened))
        return false;

    for (const Opened *path = opened; path < opened + count; path++) {
        if (path->argument->kind == INPUT_LIBRARY)
            pe_add_library(link, path->argument->name, path->argument->state);
        else if (path->error)
            diag_error(link->worker, 0, "cannot open %s: %s", path->argument->name,
                       describe_errno(link->arena, path->error));
        else if (path->argument->kind == INPUT_PATH)
            pe_add_input(link, &path->file, path->argument->state);
    }
    if (inputs->def.imports.count)
        add_input(link, PE_ROLE_DEF_IMPORTS, &(MappedFile){"IMPORTS"}, (InputState){0});
    if (!diag_checkpoint(link->worker))
        return false;
    if (!inputs->list.count && !inputs->resource_files.count && !inputs->def.exports.count)
        return diag_error(link->worker, 0, "no input files");
    start_threads(link, threads_for_bytes(inputs->weight));
    return true;
}

static void list_members(void *context, Worker *worker, uint32_t index)
{
    const PeInputs *inputs = context;
    PeInput *input = inputs->list.items[inputs->numbered + index];
    if (input->role != PE_ROLE_ARCHIVE || input->member_offsets)
        return;
    ArchiveMembers members =
        archive_list_members(worker, &input->archive, !input->state.whole_archive, index);
    input->uses_index = members.are_indexed;
    input->member_offsets = members.offsets.items;
    input->file_count = members.offsets.count;
}

bool pe_number_files(PeLink *link)
{
    PeInputs *inputs = link->inputs;
    parallel_for(link->worker, "list members", inputs->list.count - inputs->numbered, list_members, inputs);
    uint64_t count = 0;
    VEC_EACH (input, &inputs->list) {
        (*input)->first_file = (uint32_t)count;
        count += (*input)->file_count;
    }
    if (count >= PE_MAX_FILES - 1)
        return diag_error(link->worker, 0, "too many input files: the limit is %u", PE_MAX_FILES - 2);
    PeFile **by_id = NEW_ARRAY(link->arena, PeFile *, count);
    for (uint32_t id = 0; id < link->file_count; id++)
        by_id[id] = link->by_id[id];
    link->by_id = by_id;
    link->file_count = (uint32_t)count;
    inputs->by_file = NEW_ARRAY(link->arena, PeInput *, count);
    VEC_EACH (input, &inputs->list)
        for (uint32_t i = 0; i < (*input)->file_count; i++)
            inputs->by_file[(*input)->first_file + i] = *input;
    inputs->numbered = inputs->list.count;
    return diag_checkpoint(link->worker);
}
