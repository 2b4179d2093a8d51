#include "elf/input/dependencies.h"

#include "elf/input/elf_file.h"
#include "elf/input/search.h"
#include "elf/input/shared.h"

typedef struct {
    Link *link;
    const InputFile *user;
    const char *name;
    OpenedPath *found;
} Search;

static bool try_directory(Search *search, const char *directory)
{
    Link *link = search->link;
    OpenedPath *path = inputs_open(link, path_join(link->arena, directory, search->name));
    ElfForm form;
    ElfHeader header;
    if (!path->error && elf_peek_header(path->file.bytes, &form, &header) && header.type == ET_DYN &&
        elf_matches_target(link, path->file.bytes))
        search->found = path;
    return search->found != NULL;
}

// `list` is separated by colons. $ORIGIN is the folder of the library that has the need.
static bool try_path_list(Search *search, const char *list, const char *sysroot)
{
    Arena *arena = search->link->arena;
    while (list && *list) {
        size_t length = strcspn(list, ":");
        const char *directory = arena_text(arena, list, length);
        size_t origin = starts_with(directory, "$ORIGIN") ? 7 : starts_with(directory, "${ORIGIN}") ? 9 : 0;
        if (origin)
            directory =
                arena_format(arena, "%s%s", path_directory(arena, search->user->path), directory + origin);
        else if (sysroot && directory[0] == '/')
            directory = arena_format(arena, "%s%s", sysroot, directory);
        if (try_directory(search, directory))
            return true;
        list += length + (list[length] == ':');
    }
    return false;
}

// The order is GNU ld's, with the -L directories in place of the loader's configuration.
static OpenedPath *find_dependency(Link *link, const InputFile *user, const char *name)
{
    const Options *options = link->options;
    Search search = {link, user, name};
    if (strchr(name, '/') && try_directory(&search, ""))
        return search.found;
    VEC_EACH (list, &options->rpath_links)
        if (try_path_list(&search, *list, NULL))
            return search.found;
    VEC_EACH (list, &options->rpaths)
        if (try_path_list(&search, *list, options->sysroot))
            return search.found;
    bool has_paths = options->rpath_links.count || options->rpaths.count;
    if ((!has_paths && try_path_list(&search, options->ld_run_path, NULL)) ||
        try_path_list(&search, options->ld_library_path, NULL) ||
        try_path_list(&search, user->shared->run_path, options->sysroot))
        return search.found;
    VEC_EACH (directory, &link->inputs->search_directories)
        if (try_directory(&search, *directory))
            break;
    return search.found;
}

void find_library_dependencies(Link *link)
{
    Inputs *inputs = link->inputs;
    const Options *options = link->options;
    bool reads_all = options->kind != OUTPUT_SHARED || options->undefined_in_libraries > REPORT_IGNORE;
    VEC(InputFile *) users = {0};
    VEC_EACH (input, &inputs->list)
        if ((*input)->role == ROLE_LIBRARY && (reads_all || (*input)->state.copy_dt_needed))
            VEC_PUSH(link->arena, &users, (*input)->library);

    for (uint32_t i = 0; i < users.count; i++) {
        const InputFile *user = users.items[i];
        VEC_EACH (name, &user->shared->needed) {
            if (name_map_get(&inputs->sonames, *name, strlen(*name)))
                continue;
            const OpenedPath *path = find_dependency(link, user, *name);
            if (!path) {
                user->shared->missing_dependency = *name;
                continue;
            }
            InputState state = {.as_needed = true, .copy_dt_needed = user->state.copy_dt_needed};
            InputFile *library = inputs_open_library(link, &path->file, state, *name);
            if (!library)
                continue;
            VEC_PUSH(link->arena, &users, library);
            if (state.copy_dt_needed)
                inputs_add(link, ROLE_LIBRARY, &path->file, state)->library = library;
            else
                VEC_PUSH(link->arena, &inputs->dependencies, library);
        }
    }
}
