#include "elf/input/inputs.h"

#include "base/pool.h"
#include "elf/host.h"
#include "elf/input/binary.h"
#include "elf/input/dependencies.h"
#include "elf/input/elf_file.h"
#include "elf/input/remap.h"
#include "elf/input/search.h"
#include "elf/input/shared.h"
#include "elf/input/target_choice.h"
#include "passes/threads.h"
#include "script/script.h"

#include <errno.h>

#define MAX_SCRIPT_DEPTH 16
// Scripts that name each other more than once would otherwise take exponential time.
#define MAX_SCRIPT_PARSES 65536

typedef struct {
    Link *link;
    uint32_t depth, parses;
    Input *startup;
} Finder;

static bool add_file(Finder *finder, OpenedPath *path, InputState state, const char *default_soname);

void inputs_start_threads(Link *link, uint64_t useful)
{
    if (start_useful_threads(link->worker, link->options->threads, useful, link->host->threads_wanted,
                             link->host->context))
        link->worker_states = NEW_ARRAY(link->arena, WorkerState, link->worker->runtime->worker_count);
}

static OpenedPath *remember_path(Link *link, const char *path)
{
    if (UNLIKELY(link->inputs->remaps.count))
        path = remapped_path(link, path);
    void **known = name_map_at(link->arena, &link->inputs->paths, path, strlen(path));
    if (!*known) {
        OpenedPath *opened = NEW(link->arena, OpenedPath);
        opened->file.path = path;
        const OpenedPath *earlier =
            link->earlier_inputs ? name_map_get(&link->earlier_inputs->paths, path, strlen(path)) : NULL;
        if (earlier)
            *opened =
                (OpenedPath){.file = earlier->file, .error = earlier->error, .is_opened = earlier->is_opened};
        VEC_PUSH(link->arena, &link->inputs->opened, opened);
        *known = opened;
    }
    return *known;
}

static void open_path(Worker *worker, OpenedPath *path)
{
    if (!path->is_opened)
        path->error = file_open_input(worker, path->file.path, &path->file);
    path->is_opened = true;
}

OpenedPath *inputs_open(Link *link, const char *path)
{
    OpenedPath *opened = remember_path(link, path);
    open_path(link->worker, opened);
    return opened;
}

static void open_path_task(void *context, Worker *worker, uint32_t index)
{
    OpenedPath *path = ((Inputs *)context)->opened.items[index];
    open_path(worker, path);
    // The ordered step looks at the first bytes of each file; take that page fault here.
    if (path->file.bytes.size)
        (void)*(const volatile uint8_t *)path->file.bytes.data;
}

static void open_named_paths(Link *link)
{
    VEC_EACH (argument, &link->options->inputs)
        if (argument->kind == INPUT_PATH)
            remember_path(link, argument->name);
    // So many files make a link that can use any number of threads.
    inputs_start_threads(link, threads_for_paths(link->inputs->opened.count));
    parallel_for(link->worker, "open files", link->inputs->opened.count, open_path_task, link->inputs);
}

static bool cannot_open(Link *link, const char *what, const char *name, int error)
{
    return diag_error(link->worker, 0, "cannot open %s%s: %s", what, name,
                      describe_errno(link->arena, error));
}

static OpenedPath *open_text(Link *link, const char *name, const char *what)
{
    OpenedPath *path = search_file(link, name);
    path->is_text = true;
    if (path->error)
        cannot_open(link, arena_format(link->arena, "%s ", what), name, path->error);
    return path->error ? NULL : path;
}

bool inputs_read_text(Link *link, const char *name, const char *what, MappedFile *file)
{
    const OpenedPath *path = open_text(link, name, what);
    if (path)
        *file = path->file;
    return path != NULL;
}

Input *inputs_add(Link *link, InputRole role, const MappedFile *file, InputState state)
{
    Input *input = NEW(link->arena, Input);
    *input = (Input){.role = role, .file = file, .state = state, .file_count = 1};
    VEC_PUSH(link->arena, &link->inputs->list, input);
    // Of a library only its symbols are needed. An archive is weighed once it is open.
    if (role != ROLE_ARCHIVE)
        link->inputs->weight += file->bytes.size / (role == ROLE_LIBRARY ? 32 : 1);
    return input;
}

InputFile *inputs_open_library(Link *link, const MappedFile *file, InputState state,
                               const char *default_soname)
{
    InputFile *library = NEW(link->arena, InputFile);
    *library = (InputFile){.kind = FILE_SHARED, .path = file->path, .bytes = file->bytes, .state = state};
    if (!shared_open(link, link->worker, library, default_soname))
        return NULL;
    const char *soname = library->shared->soname;
    void **known = name_map_at(link->arena, &link->inputs->sonames, soname, strlen(soname));
    if (*known) {
        ((InputFile *)*known)->shared->is_needed |= !state.as_needed;
        return NULL;
    }
    *known = library;
    return library;
}

static bool add_library(Link *link, OpenedPath *path, InputState state, const char *default_soname)
{
    if (state.static_only || link->options->kind == OUTPUT_RELOCATABLE)
        return diag_error(link->worker, 0, "attempted static link of a dynamic object: %s", path->file.path);
    if (path->input) {
        path->input->library->shared->is_needed |= !state.as_needed;
        return true;
    }
    InputFile *library = inputs_open_library(link, &path->file, state, default_soname);
    if (library) {
        path->input = inputs_add(link, ROLE_LIBRARY, &path->file, state);
        path->input->library = library;
    }
    return true;
}

static bool add_archive(Link *link, OpenedPath *path, InputState state)
{
    // Order does not matter and the first mention wins, so a second adds nothing.
    if (path->input && !state.whole_archive)
        return true;
    Archive archive;
    if (!archive_open(link->worker, &path->file, 0, &archive) ||
        (!link->target && !adopt_target(link, path->file.path, first_elf_member(link->worker, &archive))))
        return false;
    path->input = inputs_add(link, ROLE_ARCHIVE, &path->file, state);
    path->input->archive = archive;
    // Most of an archive is never needed.
    link->inputs->weight += archive_bulk(&archive) / (state.whole_archive ? 1 : 4);
    return true;
}

static bool add_library_by_name(Finder *finder, const char *name, InputState state)
{
    OpenedPath *path = search_library(finder->link, name, state.static_only);
    return path && add_file(finder, path, state, name[0] == ':' ? name + 1 : path_base_name(path->file.path));
}

static int open_include(void *context, const char *name, const ScriptSource *including,
                        const ScriptParse *so_far, ScriptSource *found)
{
    Link *link = context;
    OpenedPath *path = search_script_input(link, name, including->path);
    VEC_EACH (directory, &so_far->search_directories)
        if (path->error == ENOENT)
            path = inputs_open(link, path_join(link->arena, apply_sysroot(link, *directory), name));
    path->is_text = true;
    *found = (ScriptSource){.path = path->file.path, .text = path->file.bytes};
    return path->error;
}

static bool add_script_input(Finder *finder, const char *script_path, const ScriptInput *input,
                             InputState state)
{
    Link *link = finder->link;
    state.as_needed |= input->as_needed;
    state.lazy |= input->is_lazy;
    // Scripts' groups take the numbers that the command line's do not.
    if (input->group && !input->is_lazy && !state.group)
        state.group = (uint8_t)((finder->parses * 16 + input->group) | (INT8_MAX + 1U));
    state.binary |= input->is_binary;
    if (input->is_library)
        return add_library_by_name(finder, input->name, state);
    OpenedPath *path = search_script_input(link, input->name, script_path);
    if (path->error)
        return cannot_open(link, "", arena_format(link->arena, "%s, named in %s", input->name, script_path),
                           path->error);
    uint32_t position = link->inputs->list.count;
    bool added = add_file(finder, path, state, path->file.path);
    if (input->is_startup && position < link->inputs->list.count)
        finder->startup = link->inputs->list.items[position];
    return added;
}

static bool add_script(Finder *finder, OpenedPath *path, InputState state)
{
    Link *link = finder->link;
    if (finder->depth == MAX_SCRIPT_DEPTH)
        return diag_error(link->worker, 0, "%s: scripts name each other more than %d levels deep",
                          path->file.path, MAX_SCRIPT_DEPTH);
    if (++finder->parses > MAX_SCRIPT_PARSES)
        return diag_error(link->worker, 0, "%s: scripts are named more than %d times in all", path->file.path,
                          MAX_SCRIPT_PARSES);
    path->is_text = true;
    ScriptParse parse = {0};
    if (!script_parse(link->worker, link->script, path->file.path, path->file.bytes,
                      &(ScriptIncluder){open_include, link}, &parse))
        return false;
    if (!link->options->nostdlib)
        VEC_EACH (directory, &parse.search_directories)
            VEC_PUSH(link->arena, &link->inputs->search_directories, apply_sysroot(link, *directory));
    finder->depth++;
    bool added = true;
    VEC_EACH (input, &parse.inputs)
        added = added && add_script_input(finder, path->file.path, input, state);
    finder->depth--;
    return added;
}

static bool add_by_content(Finder *finder, OpenedPath *path, InputState state, const char *default_soname)
{
    Link *link = finder->link;
    const MappedFile *file = &path->file;
    if (state.binary) {
        inputs_add(link, ROLE_OBJECT, file, state);
        return true;
    }
    ElfForm form;
    ElfHeader header;
    switch (classify_content(file->bytes)) {
    case CONTENT_ELF:
    case CONTENT_BITCODE:
        if (!adopt_target(link, file->path, file->bytes))
            return false;
        if (elf_peek_header(file->bytes, &form, &header) && header.type == ET_DYN)
            return add_library(link, path, state, default_soname);
        inputs_add(link, ROLE_OBJECT, file, state);
        return true;
    case CONTENT_ARCHIVE:
        return add_archive(link, path, state);
    case CONTENT_TEXT:
        return add_script(finder, path, state);
    case CONTENT_UNKNOWN:
        break;
    }
    return diag_error(link->worker, 0, "%s: unknown file type: not an ELF file, an archive or a script",
                      file->path);
}

static bool add_file(Finder *finder, OpenedPath *path, InputState state, const char *default_soname)
{
    Inputs *inputs = finder->link->inputs;
    uint32_t count = inputs->list.count;
    if (!add_by_content(finder, path, state, default_soname))
        return false;
    const Input *input = inputs->list.count > count ? *VEC_LAST(&inputs->list) : path->input;
    if (finder->link->options->warn_backrefs && input && !path->is_text)
        VEC_PUSH(finder->link->arena, &inputs->mentions, (InputMention){input, state});
    return true;
}

static bool add_script_option(Finder *finder, const char *name, InputState state)
{
    OpenedPath *path = open_text(finder->link, name, "linker script");
    return path && add_script(finder, path, state);
}

static bool add_argument(Finder *finder, const InputArgument *argument)
{
    Link *link = finder->link;
    if (argument->kind == INPUT_DEFSYM)
        return script_parse_defsym(link->worker, link->script, argument->name);
    if (argument->kind == INPUT_LIBRARY)
        return add_library_by_name(finder, argument->name, argument->state);
    if (argument->kind == INPUT_SCRIPT)
        return add_script_option(finder, argument->name, argument->state);

    OpenedPath *path = inputs_open(link, argument->name);
    if (path->error)
        return cannot_open(link, "", argument->name, path->error);
    if (argument->kind == INPUT_PATH || classify_content(path->file.bytes) != CONTENT_ELF)
        return add_file(finder, path, argument->state, argument->name);
    inputs_add(link, ROLE_OBJECT, &path->file, (InputState){0})->just_symbols = true;
    return adopt_target(link, argument->name, path->file.bytes);
}

static bool is_already_input(const Inputs *inputs, FileIdentity identity)
{
    VEC_EACH (input, &inputs->list)
        if ((*input)->file->identity.inode == identity.inode &&
            (*input)->file->identity.device == identity.device)
            return true;
    return false;
}

// A rule that spells out a file's name brings the file into the link, if there is one.
static void add_files_named_by_rules(Finder *finder)
{
    Link *link = finder->link;
    for (uint32_t i = 0; i < link->script->named_files.count; i++) {
        const char *name = link->script->named_files.items[i];
        if (name_map_get(&link->inputs->paths, name, strlen(name)))
            continue;
        OpenedPath *path = inputs_open(link, name);
        if (!path->error && !is_already_input(link->inputs, path->file.identity))
            add_file(finder, path, (InputState){0}, name);
    }
}

static void name_output_by_script(Link *link)
{
    if (!link->script->output.text || link->options->output != options_default_output)
        return;
    Options *options = NEW(link->arena, Options);
    *options = *link->options;
    options->output = link->script->output.text;
    link->options = options;
}

static void move_to_front(Inputs *inputs, Input *input)
{
    Input *carried = input;
    VEC_EACH (place, &inputs->list) {
        Input *here = *place;
        *place = carried;
        if (here == input)
            return;
        carried = here;
    }
}

bool inputs_find(Link *link)
{
    const Options *options = link->options;
    Inputs *inputs = link->inputs = NEW(link->arena, Inputs);
    link->script = NEW(link->arena, Script);
    if (!choose_target_by_option(link) || !remap_prepare(link))
        return false;
    VEC_EACH (directory, &options->library_paths)
        VEC_PUSH(link->arena, &inputs->search_directories, *directory);
    open_named_paths(link);
    choose_target_by_named_files(link);

    Finder finder = {link};
    bool has_script_option = false;
    VEC_EACH (argument, &options->inputs) {
        uint32_t first = inputs->list.count;
        add_argument(&finder, argument);
        while (first < inputs->list.count)
            inputs->list.items[first++]->argument = (uint32_t)(argument - options->inputs.items);
        has_script_option |= argument->kind == INPUT_SCRIPT;
    }
    if (options->default_script && !has_script_option)
        add_script_option(&finder, options->default_script, (InputState){0});
    add_files_named_by_rules(&finder);
    name_output_by_script(link);
    if (finder.startup)
        move_to_front(inputs, finder.startup);
    if (!link->target)
        choose_target_by_script(link);
    if (!diag_checkpoint(link->worker))
        return false;
    if (!inputs->list.count)
        return diag_error(link->worker, 0, "no input files");

    VEC_EACH (input, &inputs->list)
        if ((*input)->state.binary)
            (*input)->file = wrap_binary_file(link, (*input)->file);
    find_library_dependencies(link);
    return diag_checkpoint(link->worker);
}
