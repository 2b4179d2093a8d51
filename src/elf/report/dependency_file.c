// The files that a link has read, and --dependency-file, which lists them for make and ninja.
#include "elf/input/inputs.h"
#include "elf/lto/lto.h"
#include "elf/report/questions.h"
#include "elf/resolve/resolve.h"

static void add_once(Link *link, MappedFileList *files, NameMap *seen, MappedFile file)
{
    void **known = name_map_at(link->arena, seen, file.path, strlen(file.path));
    if (!*known)
        VEC_PUSH(link->arena, files, file);
    *known = link;
}

static void add_thin_members(Link *link, MappedFileList *files, NameMap *seen)
{
    for (FileId id = 0; link->resolver && id < link->file_count; id++) {
        const InputFile *member = link->resolver->opened[id];
        if (member && member->archive && link->inputs->by_file[id]->archive.is_thin)
            add_once(link, files, seen,
                     (MappedFile){
                         path_join(link->arena, path_directory(link->arena, member->archive), member->path),
                         member->bytes});
    }
}

MappedFileList files_read(Link *link)
{
    MappedFileList files = {0};
    NameMap seen = {0};
    VEC_EACH (path, &link->inputs->opened)
        if ((*path)->is_opened && !(*path)->error)
            add_once(link, &files, &seen, (*path)->file);
    if (link->used_lto)
        add_thin_members(lto_first_pass(link), &files, &seen);
    add_thin_members(link, &files, &seen);
    return files;
}

// make and ninja agree on these escapes. A run of backslashes is doubled only before an escaped character.
static bool append_path(Link *link, TextBuffer *out, const char *path)
{
    if (strpbrk(path, "\n\r"))
        return diag_error(link->worker, 0, "--dependency-file cannot name a file with a line break in it: %s",
                          path);
    for (size_t backslashes = 0; *path; path++) {
        if (strchr(" \t#:", *path))
            for (size_t i = 0; i <= backslashes; i++)
                text_append(link->arena, out, "\\", 1);
        else if (*path == '$')
            text_append(link->arena, out, "$", 1);
        text_append(link->arena, out, path, 1);
        backslashes = *path == '\\' ? backslashes + 1 : 0;
    }
    return true;
}

bool write_dependency_file(Link *link)
{
    return !link->options->dependency_file || write_dependencies(link, files_read(link));
}

bool write_dependencies(Link *link, MappedFileList files)
{
    const Options *options = link->options;
    TextBuffer out = {0};
    if (!append_path(link, &out, options->output))
        return false;
    text_format(link->arena, &out, ":");
    VEC_EACH (file, &files) {
        text_format(link->arena, &out, " ");
        if (!append_path(link, &out, file->path))
            return false;
    }
    // With an empty rule for each input, make carries on when one has been removed.
    VEC_EACH (file, &files) {
        text_format(link->arena, &out, "\n\n");
        append_path(link, &out, file->path);
        text_format(link->arena, &out, ":");
    }
    text_format(link->arena, &out, "\n");
    return write_answer(link, options->dependency_file, &out);
}
