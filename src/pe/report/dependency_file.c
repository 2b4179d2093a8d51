#include "diagnose/answers.h"
#include "pe/input/inputs.h"
#include "pe/report/report.h"

typedef struct {
    Arena *arena;
    TextList paths;
    NameMap seen;
} PathSet;

static void add_path(PathSet *set, const char *path)
{
    void **known = name_map_at(set->arena, &set->seen, path, strlen(path));
    if (!*known)
        VEC_PUSH(set->arena, &set->paths, path);
    *known = set;
}

static void add_thin_members(PeLink *link, const PeInput *input, PathSet *set)
{
    const char *directory = path_directory(link->arena, input->file.path);
    for (uint32_t i = 0; i < input->file_count; i++) {
        ArchiveMember member;
        bool was_read =
            link->by_id[input->first_file + i] || (input->pasts && input->pasts[i] != PE_PAST_NONE);
        if (was_read &&
            archive_load_member(link->worker, &input->archive, input->member_offsets[i], 0, &member))
            add_path(set, path_join(link->arena, directory, member.name));
    }
}

bool pe_write_dependency_file(PeLink *link)
{
    if (!link->options->dependency_file)
        return true;
    PathSet set = {link->arena};
    VEC_EACH (input, &link->inputs->list) {
        if ((*input)->role != PE_ROLE_DEF_IMPORTS && !(*input)->is_generated)
            add_path(&set, (*input)->file.path);
        if ((*input)->archive.is_thin)
            add_thin_members(link, *input, &set);
    }
    VEC_EACH (path, &link->inputs->other_paths)
        add_path(&set, *path);
    VEC_EACH (path, &link->options->version_scripts)
        add_path(&set, *path);
    return write_dependency_rule(link->worker, link->options, &set.paths);
}
