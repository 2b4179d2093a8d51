// What a link map says about the inputs: why members were loaded, and what was allocated and left out.
#include "elf/report/map_parts.h"

#include "elf/report/extraction.h"

#include <inttypes.h>

#define COMMON_NAME_COLUMN 20

// ---- Archive members ----

void map_archive_members(LinkMap *map)
{
    Link *link = map->link;
    Printer *out = &map->out;
    const ExtractionReason *reasons = NULL;
    VEC_EACH (file, &link->objects) {
        if (!(*file)->archive)
            continue;
        reasons = reasons ? reasons : find_extraction_reasons(link);
        ExtractionReason reason = reasons[(*file)->id];
        put_archive_member(out, (*file)->id, reason.referrer ? map->file_names[reason.referrer->id] : NULL,
                           reason.symbol ? map_symbol_name(link, out->arena, reason.symbol) : NULL,
                           (*file)->state.whole_archive);
    }
}

// ---- Common symbols and discarded sections ----

void map_common_symbols(LinkMap *map)
{
    const Link *link = map->link;
    Printer *out = &map->out;
    bool has_heading = false;
    VEC_EACH (place, &link->objects) {
        const InputFile *file = *place;
        for (uint32_t i = file->section_count - file->common_count; i < file->section_count; i++) {
            const InputSection *section = &file->sections[i];
            if (!section_is_live(section))
                continue;
            if (!has_heading)
                put(out, "\nAllocating common symbols\nCommon symbol       size              file\n\n");
            has_heading = true;
            put_column(out, map_symbol_name(link, out->arena, file_global(file, section->index)),
                       COMMON_NAME_COLUMN, 2);
            put_format(out, "0x%-16" PRIx64 "%s\n", section->size, map->file_names[file->id]);
        }
    }
}

static bool is_listed_as_discarded(const InputSection *section)
{
    return !section_is_live(section) && section->kind != SECTION_COMMON;
}

static void print_discarded(Printer *out, const MapPiece *piece)
{
    const Link *link = link_of(out);
    const InputFile *file = piece->subject;
    for (const InputSection *section = file->sections; section < file->sections + file->section_count;
         section++)
        if (is_listed_as_discarded(section))
            put_section_line(out, section, 0, section_header(link, section).size);
}

void map_discarded_sections(LinkMap *map)
{
    bool has_heading = false;
    VEC_EACH (place, &map->link->objects) {
        const InputFile *file = *place;
        uint32_t count = 0;
        for (uint32_t i = 0; file->kind == FILE_OBJECT && i < file->section_count; i++)
            count += is_listed_as_discarded(&file->sections[i]);
        if (!count)
            continue;
        if (!has_heading)
            put(&map->out, "\nDiscarded input sections\n\n");
        has_heading = true;
        map_defer(&map->out, (MapPiece){print_discarded, file, 0, count});
    }
}
