#include "pe/input/lists.h"

#include "pe/input/inputs.h"
#include "pe/input/search.h"
#include "script/script.h"

#include <errno.h>

#define MAX_LIST_DEPTH 16

static bool only_lists_inputs(const Script *script, const ScriptParse *parse)
{
    VEC_EACH (input, &parse->inputs)
        if (input->is_startup)
            return false;
    return !(script->has_sections || script->has_phdrs || script->statements.count ||
             script->overwrites.count || script->regions.count || script->cross_reference_bans.count ||
             script->versions.nodes.count || script->externs.count || script->entry.text ||
             script->target.text || script->output.text || script->output_arch.text ||
             script->output_format.text || parse->search_directories.count);
}

// Beside the list, then in the current directory, and then where libraries are.
static int open_named(PeLink *link, const char *list, const char *name, MappedFile *file)
{
    int error = ENOENT;
    if (name[0] != '/' && strchr(list, '/'))
        error = file_open_input(link->worker, path_join(link->arena, path_directory(link->arena, list), name),
                                file);
    if (error == ENOENT || error == ENOTDIR)
        error = file_open_input(link->worker, name, file);
    VEC_EACH (directory, &link->options->library_paths)
        if (name[0] != '/' && (error == ENOENT || error == ENOTDIR))
            error = file_open_input(link->worker, path_join(link->arena, *directory, name), file);
    return error;
}

static void add_named(PeLink *link, const char *list, const ScriptInput *input, InputState state)
{
    state.lazy |= input->is_lazy;
    if (input->is_library) {
        pe_add_library(link, input->name, state);
        return;
    }
    MappedFile file;
    int error = open_named(link, list, input->name, &file);
    if (error)
        diag_error(link->worker, 0, "cannot open %s, named in %s: %s", input->name, list,
                   describe_errno(link->arena, error));
    else
        pe_add_input(link, &file, state);
}

void pe_add_input_list(PeLink *link, const MappedFile *file, InputState state)
{
    PeInputs *inputs = link->inputs;
    // A second mention adds nothing, and lists may name each other.
    const char *key = arena_format(link->arena, "%d%d%s", state.static_only, state.whole_archive,
                                   pe_file_key(link->arena, file));
    void **known = name_map_at(link->arena, &inputs->lists, key, strlen(key));
    if (*known)
        return;
    *known = link;
    Script script = {0};
    ScriptParse parse = {0};
    if (!script_parse(link->worker, &script, file->path, file->bytes, NULL, &parse))
        return;
    if (!only_lists_inputs(&script, &parse)) {
        diag_error(link->worker, 0,
                   "%s: in a Windows link, a linker script may only list inputs, with INPUT or GROUP",
                   file->path);
    } else if (inputs->list_depth == MAX_LIST_DEPTH) {
        diag_error(link->worker, 0, "%s: scripts name each other more than %d levels deep", file->path,
                   MAX_LIST_DEPTH);
    } else {
        inputs->list_depth++;
        VEC_EACH (input, &parse.inputs)
            add_named(link, file->path, input, state);
        inputs->list_depth--;
    }
}
