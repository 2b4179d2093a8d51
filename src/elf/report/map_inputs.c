// What a link map says about the inputs: why members were loaded, and what was allocated and left out.
#include "elf/report/map_parts.h"

#include "elf/input/object.h"
#include "elf/resolve/resolve.h"

#include <inttypes.h>

#define MEMBER_COLUMN 30
#define COMMON_NAME_COLUMN 20

// ---- Archive members ----

typedef struct {
    SymbolId symbol;
    const InputFile *referrer; // null for an option or a script
} Reason;

// Resolution keeps no record of its reasons, so they are found again by a breadth-first search from what
// the command line names. Following referrers from any member therefore leads back to the command line.
typedef struct {
    Link *link;
    Reason *reasons; // by FileId
    VEC(const InputFile *) queue;
} ReasonSearch;

static bool was_loaded_on_demand(const InputFile *file)
{
    return file->kind == FILE_OBJECT && (file->archive || file->state.lazy) && !file->state.whole_archive;
}

// A member may have been loaded for a definition that later lost; `wins` is false to allow for that.
static void explain(ReasonSearch *search, SymbolId id, const InputFile *referrer, bool wins)
{
    const Link *link = search->link;
    const Symbol *symbol = link_symbol(link, id);
    const InputFile *member = symbol->provider ? link->files[~symbol->provider] : NULL;
    if (!member || member == referrer || search->reasons[member->id].symbol ||
        !was_loaded_on_demand(member) || (wins && claim_file(symbol->definition) != member->id))
        return;
    search->reasons[member->id] = (Reason){id, referrer};
    VEC_PUSH(link->arena, &search->queue, member);
}

static void follow_references(ReasonSearch *search, bool wins)
{
    for (uint32_t next = 0; next < search->queue.count; next++) {
        const InputFile *file = search->queue.items[next];
        for (uint32_t i = file->first_global; file->globals && i < file->symbol_count; i++) {
            const ElfSymbol *entry = &file->symbols[i];
            if ((entry->section == SHN_UNDEF || symbol_is_common(search->link, entry)) &&
                elf_symbol_binding(entry) != STB_WEAK)
                explain(search, file_global(file, i), file, wins);
        }
    }
}

static bool is_unexplained(const ReasonSearch *search, const InputFile *file)
{
    return was_loaded_on_demand(file) && !search->reasons[file->id].symbol;
}

static bool any_unexplained(const ReasonSearch *search)
{
    VEC_EACH (file, &search->link->objects)
        if (is_unexplained(search, *file))
            return true;
    return false;
}

static const Reason *find_reasons(Link *link)
{
    ReasonSearch search = {link, NEW_ARRAY(link->arena, Reason, link->internal->id + 1)};
    VEC_EACH (file, &link->objects)
        if (!was_loaded_on_demand(*file) && *file != link->internal)
            VEC_PUSH(link->arena, &search.queue, *file);
    VEC_EACH (library, &link->libraries)
        VEC_PUSH(link->arena, &search.queue, *library);
    VEC_EACH (id, &link->resolver->kept)
        if (link_symbol(link, *id)->facts & FACT_STRONG_REFERENCE)
            explain(&search, *id, NULL, true);
    if (any_unexplained(&search))
        follow_references(&search, true);
    if (any_unexplained(&search))
        follow_references(&search, false);
    VEC_EACH (place, &link->objects) {
        const InputFile *file = *place;
        for (uint32_t i = file->first_global; i < file->symbol_count && is_unexplained(&search, file); i++)
            if (file->symbols[i].section != SHN_UNDEF &&
                (link_symbol(link, file_global(file, i))->facts & FACT_STRONG_REFERENCE))
                explain(&search, file_global(file, i), NULL, false);
    }
    return search.reasons;
}

void map_archive_members(LinkMap *map)
{
    Link *link = map->link;
    Printer *out = &map->out;
    const Reason *reasons = NULL;
    VEC_EACH (file, &link->objects) {
        if (!(*file)->archive)
            continue;
        if (!reasons) {
            put(out, "Archive member included to satisfy reference by file (symbol)\n\n");
            reasons = find_reasons(link);
        }
        Reason reason = reasons[(*file)->id];
        put_column(out, map->file_names[(*file)->id], MEMBER_COLUMN, 2);
        if (reason.referrer)
            put_format(out, "%s ", map->file_names[reason.referrer->id]);
        put_format(out, "(%s)\n",
                   reason.symbol                  ? map_symbol_name(link, out->arena, reason.symbol)
                   : (*file)->state.whole_archive ? "--whole-archive"
                                                  : "");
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
    const Link *link = out->map->link;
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
        map_defer(map, (MapPiece){print_discarded, file, 0, count});
    }
}
