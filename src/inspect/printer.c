#include "inspect/printer.h"

#include "base/demangle.h"
#include "base/json.h"

#include <inttypes.h>

// One long name must not push every row's later columns off the screen.
#define WIDEST_COLUMN 40

Cell number_cell(const Printer *printer, const char *key, uint64_t value)
{
    return (Cell){key, arena_format(printer->arena, "%" PRIu64, value), true};
}

Cell signed_cell(const Printer *printer, const char *key, int64_t value)
{
    return (Cell){
        key, arena_format(printer->arena, "%s%" PRId64, value > 0 && !printer->is_json ? "+" : "", value),
        true};
}

Cell address_cell(const Printer *printer, const char *key, uint64_t value)
{
    return (Cell){key, arena_format(printer->arena, "0x%" PRIx64, value), !printer->is_json};
}

Cell symbol_cell(const Printer *printer, const char *key, const char *name)
{
    return (Cell){key, name && printer->demangles ? demangle(printer->arena, name) : name};
}

static void put(const Printer *printer, const char *text)
{
    text_append(printer->arena, printer->out, text, strlen(text));
}

// ---- JSON ----

static void start_value(Printer *printer, const char *key)
{
    put(printer, printer->needs_comma ? "," : "");
    if (key)
        text_format(printer->arena, printer->out, "\"%s\":", key);
    printer->needs_comma = true;
}

static void open_bracket(Printer *printer, const char *key, const char *bracket)
{
    if (!printer->is_json)
        return;
    start_value(printer, key);
    put(printer, bracket);
    printer->needs_comma = false;
}

static void close_bracket(Printer *printer, const char *bracket)
{
    put(printer, printer->is_json ? bracket : "");
    printer->needs_comma = true;
}

static void put_member(Printer *printer, Cell cell)
{
    start_value(printer, cell.key);
    if (cell.text && !cell.is_number)
        json_append_string(printer->arena, printer->out, cell.text);
    else
        put(printer, cell.text ? cell.text : "null");
}

// ---- Text ----

// Names come from the file, and must not be able to forge a row or give orders to a terminal.
static void put_escaped(const Printer *printer, const char *text)
{
    for (;; text++) {
        const char *start = text;
        while ((uint8_t)*text >= ' ' && *text != 0x7f)
            text++;
        text_append(printer->arena, printer->out, start, (size_t)(text - start));
        if (!*text)
            return;
        text_format(printer->arena, printer->out, "\\x%02x", (unsigned)*text);
    }
}

static const char *heading(const Printer *printer, const char *key)
{
    char *text = arena_text(printer->arena, key, strlen(key));
    for (char *gap = text; (gap = strchr(gap, '_'));)
        *gap = ' ';
    return text;
}

static void put_spaces(const Printer *printer, size_t width, size_t used)
{
    for (; used < width; used++)
        put(printer, " ");
}

static void put_row(const Printer *printer, const Cell *cells, const size_t *widths)
{
    for (uint32_t i = 0; i < printer->column_count; i++) {
        const char *text = cells[i].text && cells[i].text[0] ? cells[i].text : "-";
        put(printer, "  ");
        if (cells[i].is_number)
            put_spaces(printer, widths[i], strlen(text));
        put_escaped(printer, text);
        if (!cells[i].is_number && i + 1 < printer->column_count)
            put_spaces(printer, widths[i], strlen(text));
    }
    put(printer, "\n");
}

static void put_table(const Printer *printer)
{
    uint32_t count = printer->column_count;
    size_t *widths = NEW_ARRAY(printer->arena, size_t, count);
    Cell *headings = NEW_ARRAY(printer->arena, Cell, count);
    for (uint32_t i = 0; i < printer->cells.count; i++) {
        const Cell *cell = &printer->cells.items[i];
        if (i < count)
            headings[i] = (Cell){cell->key, heading(printer, cell->key), cell->is_number};
        size_t width = max_u64(strlen(cell->key), cell->text ? strlen(cell->text) : 0);
        widths[i % count] = min_u64(max_u64(widths[i % count], width), WIDEST_COLUMN);
    }
    text_format(printer->arena, printer->out, "\n%s:\n", heading(printer, printer->table));
    put_row(printer, headings, widths);
    for (uint32_t i = 0; i < printer->cells.count; i += count)
        put_row(printer, &printer->cells.items[i], widths);
}

// ---- Both ----

void begin_group(Printer *printer, const char *key, const char *title)
{
    open_bracket(printer, key, "{");
    if (printer->is_json || !title)
        return;
    put(printer, printer->out->count ? "\n" : "");
    put_escaped(printer, title);
    put(printer, ":\n");
}

void end_group(Printer *printer)
{
    close_bracket(printer, "}");
}

void begin_list(Printer *printer, const char *key)
{
    open_bracket(printer, key, "[");
}

void end_list(Printer *printer)
{
    close_bracket(printer, "]");
}

void print_field(Printer *printer, Cell cell)
{
    if (printer->is_json) {
        put_member(printer, cell);
    } else if (cell.text) {
        text_format(printer->arena, printer->out, "  %-18s ", heading(printer, cell.key));
        put_escaped(printer, cell.text);
        put(printer, "\n");
    }
}

void print_remark(Printer *printer, const char *text)
{
    if (printer->is_json)
        return;
    put(printer, "  ");
    put_escaped(printer, text);
    put(printer, "\n");
}

void begin_table(Printer *printer, const char *key)
{
    begin_list(printer, key);
    printer->table = key;
    printer->cells.count = 0;
}

void add_row(Printer *printer, const Cell *cells, size_t count)
{
    printer->column_count = (uint32_t)count;
    begin_group(printer, NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        if (printer->is_json)
            put_member(printer, cells[i]);
        else
            VEC_PUSH(printer->arena, &printer->cells, cells[i]);
    }
    end_group(printer);
}

void end_table(Printer *printer)
{
    if (printer->cells.count)
        put_table(printer);
    end_list(printer);
}
