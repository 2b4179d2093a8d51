#include "diagnose/mentions.h"

#include "base/pool.h"
#include "base/sort.h"

#define SYMBOL_COLUMN 50
#define ROWS_PER_PIECE 2048

typedef struct Mention {
    const struct Mention *next; // in an earlier file
    uint32_t file;
    MentionKind kind;
} Mention;

typedef struct {
    const char *name;
    const Mention *mentions;
    uint32_t symbol;
} Row;

struct CrossReferences {
    Worker *worker;
    SymbolNamer name_of;
    const void *link;
    uint32_t *row_numbers; // by symbol, from 1
    VEC(Row) rows;
};

CrossReferences *new_cross_references(Worker *worker, uint32_t symbol_limit, SymbolNamer name_of,
                                      const void *link)
{
    CrossReferences *table = NEW(&worker->arena, CrossReferences);
    *table = (CrossReferences){worker, name_of, link, NEW_ARRAY(&worker->arena, uint32_t, symbol_limit)};
    return table;
}

void add_cross_reference(CrossReferences *table, uint32_t symbol, uint32_t file, MentionKind kind)
{
    Arena *arena = &table->worker->arena;
    if (!table->row_numbers[symbol]) {
        VEC_PUSH(arena, &table->rows, (Row){.symbol = symbol});
        table->row_numbers[symbol] = table->rows.count;
    }
    Row *row = &table->rows.items[table->row_numbers[symbol] - 1];
    if (row->mentions && row->mentions->file == file)
        return;
    Mention *mention = NEW(arena, Mention);
    *mention = (Mention){row->mentions, file, kind};
    row->mentions = mention;
}

static uint32_t rows_in_piece(const CrossReferences *table, uint32_t first)
{
    return (uint32_t)min_u64(ROWS_PER_PIECE, table->rows.count - first);
}

static void name_rows(void *context, Worker *worker, uint32_t index)
{
    const CrossReferences *table = context;
    Row *rows = table->rows.items + (size_t)index * ROWS_PER_PIECE;
    for (uint32_t i = 0; i < rows_in_piece(table, index * ROWS_PER_PIECE); i++)
        rows[i].name = table->name_of(table->link, &worker->arena, rows[i].symbol);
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
                put(out, out->file_names[mention->file]);
                put(out, "\n");
                used = 0;
            }
        }
    }
}

void put_cross_references(Printer *out, CrossReferences *table)
{
    parallel_for(table->worker, "name symbols", (table->rows.count + ROWS_PER_PIECE - 1) / ROWS_PER_PIECE,
                 name_rows, table);
    sort_stable(out->arena, table->rows.items, table->rows.count, sizeof(Row), compare_rows, NULL);

    put_format(out, "\nCross Reference Table\n\n%-*sFile\n", SYMBOL_COLUMN, "Symbol");
    if (!table->rows.count)
        put(out, "No symbols\n");
    for (uint32_t first = 0; first < table->rows.count; first += ROWS_PER_PIECE)
        map_defer(out, (MapPiece){print_rows, table->rows.items + first, 0, rows_in_piece(table, first)});
}

void print_mention(Worker *worker, const char *file, const char *name, MentionKind kind, bool is_weak,
                   const char *fate)
{
    TextBuffer *out = &worker->runtime->printed;
    if (kind == MENTION_USES)
        text_format(&worker->arena, out, "trace-symbol: %s: reference to %s%s\n", file, name,
                    is_weak ? " (weak)" : "");
    else
        text_format(&worker->arena, out, "trace-symbol: %s: definition of %s (%s%s)\n", file, name,
                    is_weak                  ? "weak, "
                    : kind == MENTION_COMMON ? "common, "
                                             : "",
                    fate);
}
