// What the libraries on the search path would define.
#include "elf/diagnose/explain.h"
#include "elf/input/elf_file.h"
#include "elf/input/search.h"
#include "elf/input/shared.h"
#include "elf/resolve/claims.h"
#include "script/script.h"

// glibc's libm.so is a script that names two libraries, and few go deeper.
#define DEEPEST_SCRIPT 2
#define MOST_FURTHER_DIRECTORIES 256

static void scan_shared_library(Link *link, LibraryScan *scan, const MappedFile *mapped)
{
    InputFile file = {.kind = FILE_SHARED, .path = mapped->path, .bytes = mapped->bytes};
    if (!shared_open(link, link->worker, &file, mapped->path))
        return;
    for (uint32_t i = file.first_global; i < file.symbol_count; i++) {
        if (!library_symbol_is_default(link, &file, i))
            continue;
        const char *name = file_symbol_name(&file, i);
        note_definition(scan, name, strlen(name), shared_version_name(link, &file, i));
    }
}

static void scan_archive(Link *link, LibraryScan *scan, const MappedFile *mapped)
{
    Archive archive;
    if (archive_open(link->worker, mapped, 0, &archive) && archive.has_index &&
        elf_matches_target(link, first_elf_member(link->worker, &archive)))
        note_archive_index(scan, &archive);
}

static void scan_path(Link *link, LibraryScan *scan, const OpenedPath *path, uint32_t depth)
{
    // What is in the link already is no help.
    if (!path || path->error || path->input)
        return;
    Content content = classify_content(path->file.bytes);
    ScriptParse parse = {0};
    if (content == CONTENT_ELF)
        scan_shared_library(link, scan, &path->file);
    else if (content == CONTENT_ARCHIVE)
        scan_archive(link, scan, &path->file);
    else if (content == CONTENT_TEXT && depth < DEEPEST_SCRIPT)
        script_parse(link->worker, NEW(link->arena, Script), path->file.path, path->file.bytes, NULL, &parse);
    VEC_EACH (input, &parse.inputs)
        scan_path(link, scan,
                  input->is_library ? search_library(link, input->name, link->options->is_static)
                                    : search_script_input(link, input->name, path->file.path),
                  depth + 1);
}

static const char *scan_library(void *context, LibraryScan *scan, const char *name, const char *path)
{
    Link *link = context;
    const OpenedPath *found = search_library(link, name, link->options->is_static);
    bool is_off_path = !found && (!link->options->is_static || same_text(strrchr(path, '.'), ".a"));
    scan_path(link, scan, is_off_path ? inputs_open(link, path) : found, 0);
    return is_off_path ? path : arena_format(link->arena, "-l%s", name);
}

// Builds that name libraries by path, as CMake's do, keep the missing one beside them.
static void add_directories(void *context, TextList *directories)
{
    Link *link = context;
    uint32_t limit = directories->count + MOST_FURTHER_DIRECTORIES;
    NameMap seen = {0};
    VEC_EACH (directory, directories)
        *name_map_at(link->arena, &seen, *directory, strlen(*directory)) = link;
    VEC_EACH (input, &link->inputs->list) {
        if ((*input)->role == ROLE_OBJECT || directories->count == limit)
            continue;
        const char *directory = path_directory(link->arena, (*input)->file->path);
        void **known = name_map_at(link->arena, &seen, directory, strlen(directory));
        if (!*known)
            VEC_PUSH(link->arena, directories, directory);
        *known = link;
    }
}

static bool hint_at_library(void *context, Diagnostic *diagnostic)
{
    Link *link = context;
    const OpenedPath *shared = search_library(link, diagnostic->subject, false);
    if (shared)
        add_hint(link->arena, diagnostic, "%s exists, but a static link needs lib%s.a", shared->file.path,
                 diagnostic->subject);
    return shared;
}

void explain_libraries(Explainer *explainer)
{
    const Link *link = explainer->link;
    if (link->inputs)
        explainer->library_directories = link->inputs->search_directories;
    explainer->add_directories = add_directories;
    explainer->scan_library = scan_library;
    explainer->hint_at_library = hint_at_library;
}
