// A report is written once, as groups, fields and tables, and comes out as text or as JSON.
// Keys are JSON's; the text has them as headings, with spaces for underscores.
#pragma once

#include "base/vec.h"

typedef struct {
    const char *key;
    const char *text; // null for no value
    bool is_number;   // a bare word in JSON, and set to the right in text
} Cell;

typedef struct {
    Arena *arena;
    TextBuffer *out;
    bool is_json, demangles;
    bool needs_comma;
    // The table in hand.
    const char *table;
    VEC(Cell) cells;
    uint32_t column_count;
} Printer;

// `key` is null for an item of a list, and for the outermost group. `title` is for the text alone.
void begin_group(Printer *printer, const char *key, const char *title);
void end_group(Printer *printer);
void begin_list(Printer *printer, const char *key);
void end_list(Printer *printer);

// The text leaves out a field with no value.
void print_field(Printer *printer, Cell cell);
// A line for people, which JSON leaves out.
void print_remark(Printer *printer, const char *text);

// Every row has the same keys. The text leaves out a table with no rows.
void begin_table(Printer *printer, const char *key);
void add_row(Printer *printer, const Cell *cells, size_t count);
void end_table(Printer *printer);

static inline Cell text_cell(const char *key, const char *text)
{
    return (Cell){key, text};
}

Cell number_cell(const Printer *printer, const char *key, uint64_t value);
// The text shows the sign even of a positive one.
Cell signed_cell(const Printer *printer, const char *key, int64_t value);
// In hexadecimal, and a string in JSON, whose numbers cannot hold 64 bits.
Cell address_cell(const Printer *printer, const char *key, uint64_t value);
// Demangled, if the printer does that. `name` may be null.
Cell symbol_cell(const Printer *printer, const char *key, const char *name);
