#include "elf/report/map.h"

#include "base/trace.h"
#include "elf/layout/plan.h"
#include "elf/report/map_parts.h"

static bool write_map(Link *link, bool has_stand_ins)
{
    const Options *options = link->options;
    if (!options->map_file && !options->cref)
        return true;
    trace_phase(link->worker, "map");
    const char **names = NEW_ARRAY(link->arena, const char *, link->internal->id + 1);
    LinkMap map = {link, names, {link, names, elf_word_size(link->form), link->arena}, has_stand_ins};
    for (FileId id = 0; id < link->internal->id; id++)
        if (link->files[id])
            map.file_names[id] = file_display_name(link->arena, link->files[id]);
    map.file_names[link->internal->id] = MAP_INTERNAL_FILE;

    if (options->map_file) {
        map_archive_members(&map);
        map_common_symbols(&map);
        if (options->map_lists_discarded)
            map_discarded_sections(&map);
        map_regions(&map);
        map_memory(&map);
    }
    if (options->cref)
        map_cross_references(&map);
    return map_finish(link->worker, options, &map.out);
}

bool write_link_map(Link *link)
{
    return write_map(link, link->slots != NULL);
}

void write_map_of_failed_layout(Link *link)
{
    if (link->layout->is_placed)
        write_map(link, false);
}
