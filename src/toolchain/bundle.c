#include "toolchain/bundle.h"

#include "base/diag.h"
#include "base/output_file.h"
#include "inspect/read.h"

#include <limits.h>
#include <stdlib.h>

typedef struct {
    const veld_file *file;
    FileIdentity identity;
    bool is_system;
    bool is_prepared, is_copied;
} Library;

static bool same_file(const char *path, FileIdentity identity)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_dev == identity.device && status.st_ino == identity.inode;
}

static bool is_in_system_directory(Arena *arena, const System *system, const char *path)
{
    char resolved[PATH_MAX];
    struct stat status;
    if (!realpath(path, resolved) || stat(path_directory(arena, resolved), &status) != 0)
        return false;
    VEC_EACH (directory, &system->directories)
        if (same_file(*directory, file_identity(&status)))
            return true;
    return false;
}

// Null unless there is a shared library for the target at the path.
static Library *open_library(const Job *job, const Bundle *bundle, const char *path)
{
    MappedFile file;
    if (!platform_fits_file(job->worker, &bundle->system->platform, path) ||
        file_open(job->worker, path, &file))
        return NULL;
    const veld_file *parsed = read_file(job->worker, &file, READ_DEPENDENCIES);
    if (!parsed || parsed->kind != VELD_FILE_SHARED_LIBRARY)
        return NULL;
    Library *library = NEW(job->arena, Library);
    *library = (Library){parsed, file.identity, is_in_system_directory(job->arena, bundle->system, path)};
    return library;
}

static Library *search(const Job *job, const Bundle *bundle, const TextList *directories, const char *name)
{
    VEC_EACH (directory, directories) {
        Library *library = open_library(job, bundle, path_join(job->arena, *directory, name));
        if (library)
            return library;
    }
    return NULL;
}

static TextList run_path_of(Arena *arena, const veld_file *file)
{
    TextList directories = {0};
    for (char *rest = file->run_path ? arena_format(arena, "%s", file->run_path) : NULL; rest;) {
        const char *entry = strsep(&rest, ":");
        size_t origin = starts_with(entry, "$ORIGIN") ? 7 : starts_with(entry, "${ORIGIN}") ? 9 : 0;
        VEC_PUSH(arena, &directories,
                 origin ? arena_format(arena, "%s%s", path_directory(arena, file->name), entry + origin)
                        : entry);
    }
    return directories;
}

// The job's own directories come first, as in the link.
static Library *find_dependency(const Job *job, Bundle *bundle, const veld_file *user, const char *name)
{
    Library *library = name_map_get(&bundle->libraries, name, strlen(name));
    TextList near_user = run_path_of(job->arena, user);
    const TextList *lists[] = {&bundle->directories, &near_user, &bundle->system->directories,
                               &bundle->system->local_directories};
    for (size_t i = 0; !library && i < COUNT_OF(lists); i++)
        library = search(job, bundle, lists[i], name);
    if (!library)
        library =
            open_library(job, bundle, path_join(job->arena, path_directory(job->arena, user->name), name));
    *name_map_at(job->arena, &bundle->libraries, name, strlen(name)) = library;
    return library;
}

// ---- Before the link ----

static Library *open_input(const Job *job, Bundle *bundle, const veld_input *input)
{
    Library *library = NULL;
    const char *name = input->name;
    if (input->kind == VELD_INPUT_FILE) {
        name = path_as_word(job->arena, name);
        library = open_library(job, bundle, name);
    } else if (input->kind == VELD_INPUT_LIBRARY) {
        name = name[0] == ':' ? name + 1 : arena_format(job->arena, "lib%s.so", name);
        library = search(job, bundle, &bundle->directories, name);
    }
    if (!library)
        return NULL;
    name = library->file->soname ? library->file->soname : name;
    void **known = name_map_at(job->arena, &bundle->libraries, name, strlen(name));
    if (!*known)
        *known = library;
    return *known;
}

// The loader seeks what a library needs through the output's DT_RPATH, unless the library has a run path of
// its own. Such a library's needs become the output's too, and so are loaded already when it asks for them.
static void adopt_dependencies(const Job *job, Bundle *bundle, Library *library, TextList *adopted)
{
    if (!library || library->is_system || library->is_prepared)
        return;
    library->is_prepared = true;
    const veld_file *file = library->file;
    for (size_t i = 0; i < file->dependency_count; i++) {
        Library *needed = find_dependency(job, bundle, file, file->dependencies[i]);
        if (needed && !needed->is_system && file->run_path && needed->file->soname)
            ADD_WORDS(job->arena, adopted, "--push-state", "--no-as-needed",
                      path_as_word(job->arena, needed->file->name), "--pop-state");
        else if (needed && !needed->is_system && file->run_path)
            ADD_WORDS(job->arena, adopted, "--push-state", "--no-as-needed",
                      arena_format(job->arena, "-L%s", path_directory(job->arena, needed->file->name)),
                      arena_format(job->arena, "-l:%s", file->dependencies[i]), "--pop-state");
        adopt_dependencies(job, bundle, needed, adopted);
    }
}

bool bundle_prepare(Job *job, const System *system, Bundle *bundle)
{
    *bundle = (Bundle){system};
    const veld_input *inputs = job->link.inputs;
    for (size_t i = 0; i < job->link.input_count; i++)
        if (inputs[i].kind == VELD_INPUT_DIRECTORY)
            VEC_PUSH(job->arena, &bundle->directories, inputs[i].name);
    Library **named = NEW_ARRAY(job->arena, Library *, job->link.input_count);
    for (size_t i = 0; i < job->link.input_count; i++)
        named[i] = open_input(job, bundle, &inputs[i]);

    TextList arguments = {0};
    ADD_WORDS(job->arena, &arguments, "-rpath", "$ORIGIN", "--disable-new-dtags");
    for (size_t i = 0; i < job->link.input_count; i++)
        adopt_dependencies(job, bundle, named[i], &arguments);
    if (job->link.arguments)
        add_words(job->arena, &arguments, job->link.arguments);
    job->argument_count = arguments.count;
    VEC_PUSH(job->arena, &arguments, NULL);
    job->link.arguments = arguments.items;
    return !job->worker->runtime->error_count;
}

// ---- After the link ----

static bool copy_library(const Job *job, const Library *library, const char *name)
{
    const char *path = path_join(job->arena, path_directory(job->arena, job->written), name);
    if (same_text(name, path_base_name(job->written)))
        return diag_error(job->worker, 0, "cannot bundle %s: the output has the same name", name);
    struct stat status;
    // A symbolic link to the library would not survive a move of the folder.
    if (same_file(path, library->identity) && lstat(path, &status) == 0 && !S_ISLNK(status.st_mode))
        return true;
    OutputFile copy;
    if (!output_open(job->worker, &copy, path, library->file->size, true))
        return false;
    output_write(&copy, 0, library->file->data, library->file->size);
    return output_commit(job->worker, &copy);
}

static bool copy_dependencies(const Job *job, Bundle *bundle, const veld_file *user)
{
    for (size_t i = 0; i < user->dependency_count; i++) {
        const char *name = user->dependencies[i];
        if (strchr(name, '/'))
            return diag_error(job->worker, 0,
                              "cannot bundle %s: %s records its path, because it has no soname\n"
                              ">>> hint: give it a soname, or link it with -L and -l",
                              name, user->name);
        Library *library = find_dependency(job, bundle, user, name);
        if (!library)
            return diag_error(job->worker, 0,
                              "cannot bundle %s, which %s needs: it was not found\n"
                              ">>> hint: name its directory with -L",
                              name, user->name);
        if (library->is_system || library->is_copied)
            continue;
        library->is_copied = true;
        if (!copy_library(job, library, name) || !copy_dependencies(job, bundle, library->file))
            return false;
    }
    return true;
}

bool bundle_copy(const Job *job, Bundle *bundle)
{
    MappedFile file;
    if (!file_require(job->worker, job->written, &file))
        return false;
    const veld_file *output = read_file(job->worker, &file, READ_DEPENDENCIES);
    return output && runtime_enter_stage(job->worker, "bundle") && copy_dependencies(job, bundle, output);
}
