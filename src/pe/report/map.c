// The link map, in GNU ld's form.
#include "base/pool.h"
#include "base/sort.h"
#include "diagnose/answers.h"
#include "pe/arch/target.h"
#include "pe/input/inputs.h"
#include "pe/input/object.h"
#include "pe/layout/groups.h"
#include "pe/report/report.h"
#include "pe/resolve/symbols.h"

#include <inttypes.h>

enum { NAME_COLUMN = 16, SIZE_COLUMN = 10, SECTIONS_PER_PIECE = 1024 };

typedef struct {
    uint64_t address;
    const char *name;
} Label;

// A run of an output section's members, which any thread may print.
typedef struct {
    const PeOutput *output;
    uint32_t first, end;
} Piece;

typedef struct {
    const PeLink *link;
    const char **file_names; // by file
    VEC(Label) labels;       // by address
    VEC(Piece) pieces;
    TextBuffer *texts; // one for each piece
} Map;

static int address_digits(const Map *map)
{
    return 2 * map->link->target->word_size;
}

// A long name has a line to itself.
static void put_extent(const Map *map, Arena *arena, TextBuffer *out, const char *indent, const char *name,
                       uint64_t address, uint32_t size)
{
    size_t width = strlen(indent) + strlen(name);
    bool fits = width + 2 <= NAME_COLUMN;
    int size_digits = (35 - __builtin_clz(size | 1)) / 4;
    text_format(arena, out, "%s%s%s%*s0x%0*" PRIx64 " %*s%x", indent, name, fits ? "" : "\n",
                NAME_COLUMN - (fits ? (int)width : 0), "", address_digits(map), address,
                SIZE_COLUMN - size_digits, "0x", size);
}

static void list_discarded(const Map *map, TextBuffer *out)
{
    Arena *arena = map->link->arena;
    text_format(arena, out, "\nDiscarded input sections\n\n");
    VEC_EACH (place, &map->link->files) {
        const PeFile *file = *place;
        for (uint32_t number = 1; file->kind == PE_FILE_OBJECT && number <= file->section_count; number++) {
            const PeSection *section = file->sections[number];
            uint32_t size = pe_section_header(file, number)->size;
            if (!size || (section && (pe_is_live(section) || section->group > PE_GROUP_COUNT)))
                continue;
            put_extent(map, arena, out, " ", pe_section_name(arena, file, number), 0, size);
            text_format(arena, out, " %s\n", map->file_names[file->id]);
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
        if (symbol->kind == PE_SYMBOL_IN_SECTION &&
            (symbol->section->state & (PE_SECTION_LIVE | PE_SECTION_FOLDED)) && symbol->name &&
            pe_find(link, symbol->name) == id)
            VEC_PUSH(link->arena, &map->labels, (Label){link->addresses[id], symbol->name});
    }
    sort_stable(link->arena, map->labels.items, map->labels.count, sizeof(Label), compare_labels, NULL);
}

static uint32_t first_label_from(const Map *map, uint64_t address)
{
    uint32_t low = 0, high = map->labels.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (map->labels.items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void print_piece(void *context, Worker *worker, uint32_t index)
{
    const Map *map = context;
    const PeLink *link = map->link;
    const Piece *piece = &map->pieces.items[index];
    const PeOutput *output = piece->output;
    Arena *arena = &worker->arena;
    TextBuffer *out = &map->texts[index];
    if (!piece->first) {
        text_format(arena, out, "\n");
        put_extent(map, arena, out, "", output->name, link->image.base + output->rva, output->size);
        text_format(arena, out, "\n");
    }
    for (uint32_t i = piece->first; i < piece->end; i++) {
        const PeSection *section = output->members.items[i];
        uint64_t address = link->image.base + section->rva;
        if (!section->size)
            continue;
        put_extent(map, arena, out, " ", section->name, address, section->size);
        text_format(arena, out, " %s\n", map->file_names[section->file->id]);
        for (uint32_t j = first_label_from(map, address);
             j < map->labels.count && map->labels.items[j].address < address + section->size; j++)
            text_format(arena, out, "%*s0x%0*" PRIx64 "%*s%s\n", NAME_COLUMN, "", address_digits(map),
                        map->labels.items[j].address, NAME_COLUMN, "",
                        pe_shown_name(link, arena, map->labels.items[j].name));
    }
}

static void put_opening(const Map *map, const PeMentionList *mentions, TextBuffer *out)
{
    const PeLink *link = map->link;
    pe_map_archive_members(link, map->file_names, mentions, out);
    if (link->options->map_lists_discarded)
        list_discarded(map, out);
    text_format(
        link->arena, out,
        "\nMemory Configuration\n\nName             Origin             Length             Attributes\n"
        "*default*        0x%0*x 0x%" PRIx64 "\n\nLinker script and memory map\n\n",
        address_digits(map), 0, UINT64_MAX >> (64 - 4 * address_digits(map)));
    VEC_EACH (input, &link->inputs->list)
        text_format(link->arena, out, "LOAD %s\n", (*input)->file.path);
}

bool pe_write_map(PeLink *link)
{
    const Options *options = link->options;
    if (!options->map_file && !options->cref)
        return true;
    Map map = {link, NEW_ARRAY(link->arena, const char *, link->internal->id + 1)};
    VEC_EACH (file, &link->files)
        map.file_names[(*file)->id] = pe_file_name(link->arena, *file);
    map.file_names[link->internal->id] = "linker stubs"; // the name that readers of maps know
    for (uint32_t i = 0; options->map_file && i < link->outputs.count; i++) {
        const PeOutput *output = &link->outputs.items[i];
        for (uint32_t first = 0; first < output->members.count; first += SECTIONS_PER_PIECE)
            VEC_PUSH(
                link->arena, &map.pieces,
                (Piece){output, first, (uint32_t)min_u64(first + SECTIONS_PER_PIECE, output->members.count)});
    }
    TextBuffer *texts = NEW_ARRAY(link->arena, TextBuffer, map.pieces.count + 2),
               *closing = texts + map.pieces.count + 1;
    map.texts = texts + 1;
    PeMentionList mentions = pe_list_mentions(link);
    if (options->map_file) {
        put_opening(&map, &mentions, texts);
        find_labels(&map);
        parallel_for(link->worker, "print map", map.pieces.count, print_piece, &map);
        text_format(link->arena, closing, "OUTPUT(%s %s)\n", options->output, link->target->format_name);
    }
    if (options->cref)
        pe_map_cross_references(link, map.file_names, &mentions, closing);
    return write_map_texts(link->worker, options, texts, map.pieces.count + 2);
}
