// The cross reference table: for each global that an object mentions, the files that define and use it.
#include "elf/report/map_parts.h"

#include "base/pool.h"
#include "base/sort.h"
#include "elf/input/object.h"

#define SYMBOL_COLUMN 50
#define ROWS_PER_PIECE 2048

// In the order that a row lists them.
typedef enum { MENTION_DEFINES, MENTION_COMMON, MENTION_USES, MENTION_KINDS } MentionKind;

typedef struct Mention {
    const struct Mention *next; // in an earlier file
    FileId file;
    MentionKind kind;
} Mention;

typedef struct {
    const char *name;
    const Mention *mentions;
    SymbolId id;
} Row;

typedef struct {
    const Link *link;
    VEC(Row) rows;
    uint32_t *row_numbers; // by SymbolId, from 1
} Table;

static void add_mentions(Table *table, const InputFile *file)
{
    const Link *link = table->link;
    for (uint32_t i = file->first_global; file->globals && i < file->symbol_count; i++) {
        SymbolId id = file_global(file, i);
        if (!id || (file->kind == FILE_SHARED && !(link_symbol(link, id)->facts & FACT_IN_OBJECT)))
            continue;
        if (!table->row_numbers[id]) {
            VEC_PUSH(link->arena, &table->rows, (Row){.id = id});
            table->row_numbers[id] = table->rows.count;
        }
        Row *row = &table->rows.items[table->row_numbers[id] - 1];
        const ElfSymbol *entry = &file->symbols[i];
        if (row->mentions && row->mentions->file == file->id)
            continue;
        Mention *mention = NEW(link->arena, Mention);
        *mention = (Mention){row->mentions, file->id,
                             entry->section == SHN_UNDEF     ? MENTION_USES
                             : symbol_is_common(link, entry) ? MENTION_COMMON
                                                             : MENTION_DEFINES};
        row->mentions = mention;
    }
}

static uint32_t rows_in_piece(const Table *table, uint32_t first)
{
    return (uint32_t)min_u64(ROWS_PER_PIECE, table->rows.count - first);
}

static void name_rows(void *context, Worker *worker, uint32_t index)
{
    const Table *table = context;
    Row *rows = table->rows.items + (size_t)index * ROWS_PER_PIECE;
    for (uint32_t i = 0; i < rows_in_piece(table, index * ROWS_PER_PIECE); i++)
        rows[i].name = map_symbol_name(table->link, &worker->arena, rows[i].id);
}

static int compare_rows(const void *a, const void *b, const void *context)
{
    (void)context;
    return strcmp(((const Row *)a)->name, ((const Row *)b)->name);
}

static void print_rows(Printer *out, const MapPiece *piece)
{
    const Row *rows = piece->subject;
    for (const Row *row = rows; row < rows + piece->count; row++) {
        size_t used = strlen(row->name) + 1;
        put(out, row->name);
        put(out, " ");
        for (MentionKind kind = 0; kind < MENTION_KINDS; kind++) {
            for (const Mention *mention = row->mentions; mention; mention = mention->next) {
                if (mention->kind != kind)
                    continue;
                put_spaces(out, SYMBOL_COLUMN - min_u64(used, SYMBOL_COLUMN));
                put(out, out->map->file_names[mention->file]);
                put(out, "\n");
                used = 0;
            }
        }
    }
}

void map_cross_references(LinkMap *map)
{
    Link *link = map->link;
    Table table = {link, .row_numbers = NEW_ARRAY(link->arena, uint32_t, link->names.limit)};
    for (FileId id = 0; id < link->internal->id; id++)
        if (link->files[id])
            add_mentions(&table, link->files[id]);
    parallel_for(link->worker, "name symbols", (table.rows.count + ROWS_PER_PIECE - 1) / ROWS_PER_PIECE,
                 name_rows, &table);
    sort_stable(link->arena, table.rows.items, table.rows.count, sizeof(Row), compare_rows, NULL);

    put_format(&map->out, "\nCross Reference Table\n\n%-*sFile\n", SYMBOL_COLUMN, "Symbol");
    if (!table.rows.count)
        put(&map->out, "No symbols\n");
    for (uint32_t first = 0; first < table.rows.count; first += ROWS_PER_PIECE)
        map_defer(map, (MapPiece){print_rows, table.rows.items + first, 0, rows_in_piece(&table, first)});
}
