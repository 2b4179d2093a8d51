#include "macho/options/search.h"

#include "base/diag.h"
#include "base/file.h"
#include "diagnose/report.h"
#include "macho/options/parser.h"
#include "options/parser.h"

#include <limits.h>
#include <stdlib.h>

typedef struct {
    Worker *worker;
    Arena *arena;
    const DarwinOptions *options;
} Search;

static const char *under_root(Arena *arena, const char *root, const char *path)
{
    return path_join(arena, root, path + strspn(path, "/"));
}

// Returns whether some root has the folder.
static bool add_under_roots(DarwinParser *parser, TextList *paths, const char *path)
{
    uint32_t count = paths->count;
    VEC_EACH (root, &parser->options->system_roots) {
        const char *rooted = under_root(parser->arena, *root, path);
        if (path[0] == '/' && is_directory(rooted))
            VEC_PUSH(parser->arena, paths, rooted);
    }
    return paths->count > count;
}

static void settle_paths(DarwinParser *parser, TextList *paths, const char *option, const char *first_default,
                         const char *second_default)
{
    TextList given = *paths;
    *paths = (TextList){0};
    VEC_EACH (path, &given) {
        if (add_under_roots(parser, paths, *path))
            continue;
        // It may hold files that the library's caller has in memory.
        VEC_PUSH(parser->arena, paths, *path);
        if (!is_directory(*path) && !parser->worker->runtime->memory_files.count)
            VEC_PUSH(parser->arena, &parser->warnings,
                     arena_format(parser->arena, "directory not found for %s%s", option, *path));
    }
    const char *defaults[] = {first_default, second_default};
    for (size_t i = 0; i < COUNT_OF(defaults) && !parser->options->no_default_paths; i++)
        if (parser->options->system_roots.count)
            add_under_roots(parser, paths, defaults[i]);
        else
            VEC_PUSH(parser->arena, paths, defaults[i]);
}

void darwin_settle_search_paths(DarwinParser *parser)
{
    DarwinOptions *options = parser->options;
    // A last root of / cancels the others.
    if (options->system_roots.count && same_text(*VEC_LAST(&options->system_roots), "/"))
        options->system_roots.count = 0;
    settle_paths(parser, &options->library_paths, "-L", "/usr/lib", "/usr/local/lib");
    settle_paths(parser, &options->framework_paths, "-F", "/Library/Frameworks",
                 "/System/Library/Frameworks");
}

static const char *try_file(const Search *search, const char *path)
{
    return name_map_get(&search->worker->runtime->memory_files, path, strlen(path)) ||
                   file_probe(search->worker, path)
               ? path
               : NULL;
}

// An SDK has a stub in the place of each dylib.
static const char *try_dylib(const Search *search, const char *path)
{
    size_t stem = strlen(path) - (ends_with(path, ".dylib") ? strlen(".dylib") : 0);
    const char *stub = try_file(search, arena_format(search->arena, "%.*s.tbd", (int)stem, path));
    return stub ? stub : try_file(search, path);
}

static const char *try_dylib_under_roots(const Search *search, const char *path)
{
    VEC_EACH (root, &search->options->system_roots) {
        const char *found = path[0] == '/' ? try_dylib(search, under_root(search->arena, *root, path)) : NULL;
        if (found)
            return found;
    }
    return try_dylib(search, path);
}

static const char *search_folders(const Search *search, const char *name, bool dylibs, bool archives)
{
    Arena *arena = search->arena;
    VEC_EACH (folder, &search->options->library_paths) {
        const char *found = NULL;
        if (ends_with(name, ".o")) {
            found = try_file(search, path_join(arena, *folder, name));
        } else {
            const char *stem = path_join(arena, *folder, arena_format(arena, "lib%s", name));
            if (dylibs && !(found = try_dylib(search, arena_format(arena, "%s.dylib", stem))))
                found = try_file(search, arena_format(arena, "%s.so", stem));
            if (archives && !found)
                found = try_file(search, arena_format(arena, "%s.a", stem));
        }
        if (found)
            return found;
    }
    return NULL;
}

static const char *find_library(const Search *search, const DarwinInput *input)
{
    bool dylibs = !(input->flags & DARWIN_HIDDEN);
    const char *found = dylibs && search->options->search_dylibs_first
                            ? search_folders(search, input->name, true, false)
                            : NULL;
    return found ? found : search_folders(search, input->name, dylibs, true);
}

static const char *find_framework(const Search *search, const char *name, const char *suffix)
{
    Arena *arena = search->arena;
    VEC_EACH (folder, &search->options->framework_paths) {
        const char *path = path_join(arena, *folder, arena_format(arena, "%s.framework/%s", name, name));
        // A variant lies beside the file that the framework's link leads to.
        char real[PATH_MAX];
        if (suffix)
            path = arena_format(arena, "%s%s", realpath(path, real) ? real : path, suffix);
        if ((path = try_dylib(search, path)))
            return path;
    }
    return NULL;
}

static void report_missing(const Search *search, const DarwinInput *input, uint64_t order)
{
    const DarwinOptions *options = search->options;
    bool is_library = input->kind == DARWIN_LIBRARY;
    TextBuffer text = {0};
    text_format(search->arena, &text, is_library ? "cannot find library -l%s" : "cannot find framework %s",
                input->name);
    VEC_EACH (folder, is_library ? &options->library_paths : &options->framework_paths)
        text_format(search->arena, &text, "\n>>> searched %s", *folder);
    if (!options->system_roots.count && (!is_library || same_text(input->name, "System")))
        text_format(search->arena, &text,
                    "\n>>> hint: name a macOS SDK with -syslibroot, or clang's -isysroot");
    Diagnostic diagnostic = diag_from_text(search->arena, SEVERITY_ERROR, order, text.items);
    diagnostic.code = is_library ? CODE_LIBRARY_NOT_FOUND : NULL;
    diagnostic.subject = input->name;
    diag_report(search->worker, diagnostic);
}

const char *darwin_find_input(Worker *worker, const DarwinOptions *options, const DarwinInput *input,
                              uint64_t order)
{
    Search search = {worker, &worker->arena, options};
    const char *name = input->name, *found = NULL;
    if (input->kind == DARWIN_PATH) {
        // Whoever opens it reports a missing file.
        found = ends_with(name, ".o") || ends_with(name, ".a") ? NULL : try_dylib_under_roots(&search, name);
        return found && (name[0] == '/' || !try_file(&search, name)) ? found : name;
    }
    if (input->kind == DARWIN_LIBRARY) {
        found = find_library(&search, input);
    } else {
        const char *comma = strchr(name, ',');
        if (comma) {
            name = arena_text(search.arena, name, (size_t)(comma - name));
            found = find_framework(&search, name, comma + 1);
        }
        found = found ? found : find_framework(&search, name, NULL);
    }
    if (!found && !(input->flags & DARWIN_AUTOLINKED))
        report_missing(&search, input, order);
    return found;
}

// What @loader_path and @executable_path stand for is known only if the files lie as they will be installed.
static const char *expand_prefix(const Search *search, const char *path, const char *parent_path)
{
    const char *beside = starts_with(path, "@loader_path")       ? parent_path
                         : starts_with(path, "@executable_path") ? search->options->final_output
                                                                 : NULL;
    if (!beside)
        return path;
    char real[PATH_MAX];
    return arena_format(search->arena, "%s%s",
                        path_directory(search->arena, realpath(beside, real) ? real : beside),
                        strchrnul(path, '/'));
}

static const char *find_by_leaf(const Search *search, const char *install_name)
{
    Arena *arena = search->arena;
    const char *leaf = path_base_name(install_name);
    const char *framework = strstr(install_name, arena_format(arena, "/%s.framework/", leaf));
    if (!framework && strstr(install_name, ".framework/"))
        return NULL;
    VEC_EACH (folder, framework ? &search->options->framework_paths : &search->options->library_paths) {
        const char *found = try_dylib(search, path_join(arena, *folder, framework ? framework + 1 : leaf));
        if (found)
            return found;
    }
    return NULL;
}

const char *darwin_find_install_name(Worker *worker, const DarwinOptions *options, const char *install_name,
                                     const char *parent_path, const TextList *parent_rpaths)
{
    Search search = {worker, &worker->arena, options};
    size_t length = strlen(install_name);
    VEC_EACH (pair, &options->dylib_files)
        if (starts_with(*pair, install_name) && (*pair)[length] == ':')
            return *pair + length + 1;

    const char *found = NULL;
    if (starts_with(install_name, "@rpath/")) {
        for (uint32_t i = 0; !found && i < parent_rpaths->count; i++) {
            const char *folder = expand_prefix(&search, parent_rpaths->items[i], parent_path);
            found = try_dylib_under_roots(&search,
                                          path_join(search.arena, folder, install_name + strlen("@rpath/")));
        }
    } else if (install_name[0] == '@') {
        found = try_dylib(&search, expand_prefix(&search, install_name, parent_path));
    }
    found = found ? found : find_by_leaf(&search, install_name);
    return found ? found : try_dylib_under_roots(&search, install_name);
}
