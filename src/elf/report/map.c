#include "elf/report/map.h"

#include "base/pool.h"
#include "base/trace.h"
#include "diagnose/answers.h"
#include "elf/layout/plan.h"
#include "elf/report/map_parts.h"

static void print_piece(void *context, Worker *worker, uint32_t index)
{
    enum { BYTES_PER_ITEM = 192 };
    LinkMap *map = context;
    const MapPiece *piece = &map->pieces.items[index];
    Printer out = {map, &worker->arena};
    VEC_RESERVE(out.arena, &out.text, (size_t)piece->count * BYTES_PER_ITEM);
    piece->print(&out, piece);
    map->texts.items[2 * (size_t)index + 1] = out.text;
}

static bool write_map(Link *link, bool has_stand_ins)
{
    const Options *options = link->options;
    if (!options->map_file && !options->cref)
        return true;
    trace_phase(link->worker, "map");
    LinkMap map = {link,
                   NEW_ARRAY(link->arena, const char *, link->internal->id + 1),
                   {&map, link->arena},
                   .has_stand_ins = has_stand_ins};
    for (FileId id = 0; id < link->internal->id; id++)
        if (link->files[id])
            map.file_names[id] = file_display_name(link->arena, link->files[id]);
    map.file_names[link->internal->id] = "linker stubs"; // the name that readers of maps know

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
    VEC_PUSH(link->arena, &map.texts, map.out.text);
    parallel_for(link->worker, "print map", map.pieces.count, print_piece, &map);

    return write_map_texts(link->worker, options, map.texts.items, map.texts.count);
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
