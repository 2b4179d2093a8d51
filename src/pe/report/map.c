// The link map, in GNU ld's form.
#include "base/bisect.h"
#include "base/sort.h"
#include "pe/arch/target.h"
#include "pe/input/inputs.h"
#include "pe/input/object.h"
#include "pe/layout/groups.h"
#include "pe/report/report.h"
#include "pe/resolve/referent.h"
#include "pe/resolve/symbols.h"

#define SECTIONS_PER_PIECE 1024

typedef struct {
    uint64_t address;
    const char *name;
} Label;

typedef struct {
    const PeLink *link;
    VEC(Label) labels; // by address
} Map;

static void list_discarded(const PeLink *link, Printer *out)
{
    put(out, "\nDiscarded input sections\n\n");
    VEC_EACH (place, &link->files) {
        const PeFile *file = *place;
        for (uint32_t number = 1; file->kind == PE_FILE_OBJECT && number <= file->section_count; number++) {
            const PeSection *section = file->sections[number];
            uint32_t size = pe_section_header(file, number)->size;
            if (size && (!section || (!pe_is_live(section) && section->group < PE_GROUP_COUNT)))
                put_input_section(out, pe_section_name(out->arena, file, number), 0, size, file->id);
        }
    }
}

static int compare_labels(const void *a, const void *b, const void *context)
{
    (void)context;
    const Label *left = a, *right = b;
    return left->address != right->address ? compare_u64(left->address, right->address)
                                           : strcmp(left->name, right->name);
}

static void find_labels(Map *map)
{
    const PeLink *link = map->link;
    for (PeSymbolId id = 1; id < link->names.limit; id++) {
        const PeSymbol *symbol = pe_symbol(link, id);
        if (symbol->kind == PE_SYMBOL_IN_SECTION && pe_is_placed(symbol->section) && symbol->name &&
            pe_find(link, symbol->name) == id)
            VEC_PUSH(link->arena, &map->labels, (Label){link->addresses[id], symbol->name});
    }
    sort_stable(link->arena, map->labels.items, map->labels.count, sizeof(Label), compare_labels, NULL);
}

static uint32_t first_label_from(const Map *map, uint64_t address)
{
    uint32_t index = 0;
    BISECT(index, map->labels.count, map->labels.items[index].address < address);
    return index;
}

static void print_members(Printer *out, const MapPiece *piece)
{
    const Map *map = out->context;
    const PeLink *link = map->link;
    const PeOutput *output = piece->subject;
    for (uint32_t i = piece->first; i < piece->first + piece->count; i++) {
        const PeSection *section = output->members.items[i];
        uint64_t address = link->image.base + section->rva;
        if (!section->size)
            continue;
        put_input_section(out, section->name, address, section->size, section->file->id);
        for (uint32_t j = first_label_from(map, address);
             j < map->labels.count && map->labels.items[j].address < address + section->size; j++)
            put_label(out, map->labels.items[j].address,
                      pe_shown_name(link, out->arena, map->labels.items[j].name));
    }
}

static void put_memory_map(const PeLink *link, Printer *out)
{
    put(out, "\nMemory Configuration\n\nName             Origin             Length             Attributes\n"
             "*default*        ");
    put_address(out, 0);
    put(out, " ");
    put_address(out, UINT64_MAX);
    put(out, "\n\nLinker script and memory map\n\n");
    VEC_EACH (input, &link->inputs->list)
        put_format(out, "LOAD %s\n", (*input)->file.path);
    VEC_EACH (output, &link->outputs) {
        put(out, "\n");
        put_column(out, output->name, NAME_COLUMN, 2);
        put_extent(out, link->image.base + output->rva, output->size);
        put(out, "\n");
        for (uint32_t first = 0; first < output->members.count; first += SECTIONS_PER_PIECE)
            map_defer(out, (MapPiece){print_members, output, first,
                                      (uint32_t)min_u64(SECTIONS_PER_PIECE, output->members.count - first)});
    }
    put_format(out, "OUTPUT(%s %s)\n", link->options->output, link->target->format_name);
}

bool pe_write_map(PeLink *link)
{
    const Options *options = link->options;
    if (!options->map_file && !options->cref)
        return true;
    const char **file_names = NEW_ARRAY(link->arena, const char *, link->internal->id + 1);
    VEC_EACH (file, &link->files)
        file_names[(*file)->id] =
            *file == link->internal ? MAP_INTERNAL_FILE : pe_file_name(link->arena, *file);
    Map map = {link};
    Printer out = {&map, file_names, link->target->word_size, link->arena};
    PeMentionList mentions = pe_list_mentions(link);
    if (options->map_file) {
        pe_map_archive_members(link, &mentions, &out);
        if (options->map_lists_discarded)
            list_discarded(link, &out);
        find_labels(&map);
        put_memory_map(link, &out);
    }
    if (options->cref)
        pe_map_cross_references(link, &mentions, &out);
    return map_finish(link->worker, options, &out);
}
