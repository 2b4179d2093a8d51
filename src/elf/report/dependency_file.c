// The files that a link has read, and --dependency-file, which lists them for make and ninja.
#include "diagnose/answers.h"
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

bool write_dependency_file(Link *link)
{
    return !link->options->dependency_file || write_dependencies(link, files_read(link));
}

bool write_dependencies(Link *link, MappedFileList files)
{
    TextList paths = {0};
    VEC_EACH (file, &files)
        VEC_PUSH(link->arena, &paths, file->path);
    return write_dependency_rule(link->worker, link->options, &paths);
}
