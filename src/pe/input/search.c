#include "pe/input/search.h"

#include "diagnose/report.h"
#include "pe/arch/target.h"
#include "pe/input/inputs.h"
#include "pe/input/object.h"

#include <errno.h>

static bool try_library(PeLink *link, const char *directory, const char *file_name, const char *name,
                        InputState state)
{
    MappedFile file;
    const char *path = path_join(link->arena, directory, file_name);
    int error = file_open_input(link->worker, path, &file);
    if (error == ENOENT || error == ENOTDIR || error == EISDIR)
        return false;
    uint16_t machine = error ? COFF_MACHINE_NONE : pe_machine_of(link->worker, &file);
    if (error || (machine && machine != link->target->machine)) {
        if (error || link->options->warn_search_mismatch)
            warn_of_skipped_library(link->worker, path, name, error);
        return false;
    }
    pe_add_input(link, &file, state);
    return true;
}

static bool search_directory(PeLink *link, const char *directory, const char *name, InputState state)
{
    static const struct {
        char prefix[4], suffix[7];
        bool is_static;
    } forms[] = {{"lib", ".dll.a"},     {"", ".dll.a"}, {"lib", ".a", true}, {"", ".lib", true},
                 {"lib", ".lib", true}, {"?", ".dll"},  {"lib", ".dll"},     {"", ".dll"}};
    if (name[0] == ':')
        return try_library(link, directory, name + 1, name, state);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *prefix =
            forms[i].prefix[0] == '?' ? link->options->pe.dll_search_prefix : forms[i].prefix;
        if (prefix && (forms[i].is_static || !state.static_only) &&
            try_library(link, directory, arena_format(link->arena, "%s%s%s", prefix, name, forms[i].suffix),
                        name, state))
            return true;
    }
    return false;
}

// Drivers name most libraries twice.
static bool search_library(PeLink *link, const char *name, InputState state)
{
    const char *key = arena_format(link->arena, "%d%d%s", state.static_only, state.whole_archive, name);
    if (name_map_get(&link->inputs->libraries, key, strlen(key)))
        return true;
    VEC_EACH (directory, &link->options->library_paths) {
        if (search_directory(link, *directory, name, state)) {
            *name_map_at(link->arena, &link->inputs->libraries, key, strlen(key)) = link;
            return true;
        }
    }
    return false;
}

bool pe_add_wanted_library(PeLink *link, const char *name)
{
    InputState state = {.static_only = link->options->is_static};
    if (search_library(link, arena_format(link->arena, ":%s", name), state))
        return true;
    size_t length = strlen(name) - (pe_has_suffix(name, ".lib") ? strlen(".lib") : 0);
    return search_library(link, arena_text(link->arena, name, length), state);
}

void pe_add_library(PeLink *link, const char *name, InputState state)
{
    if (!search_library(link, name, state))
        report_missing_library(link->worker, name, &link->options->library_paths);
}
