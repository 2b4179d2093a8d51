// The text of a link map in GNU ld's form. It is a row of pieces, so that the long stretches can be filled in
// by any thread. There is a line or two for every section and symbol, so these avoid printf.
#pragma once

#include "options/options.h"

// What readers of maps know as the name of the linker's own file.
#define MAP_INTERNAL_FILE "linker stubs"

typedef struct MapPiece MapPiece;

// Where one thread is writing.
typedef struct {
    const void *context;           // the linker's, for its pieces
    const char *const *file_names; // by the linker's numbers
    unsigned word_size;
    Arena *arena;
    TextBuffer text;
    VEC(MapPiece) pieces;
    VEC(TextBuffer) texts; // what precedes each piece, and then the piece's own
} Printer;

struct MapPiece {
    void (*print)(Printer *out, const MapPiece *piece);
    const void *subject;
    uint32_t first, count;
    uint64_t cursor; // for input sections: the offset at which the one before them ends
};

// For worker 0's printer: leaves a place after what it has printed, for the piece to fill in later.
void map_defer(Printer *out, MapPiece piece);
// Prints the pieces, and writes it all to where -Map says; with only --cref, to standard output. Reports
// failure.
bool map_finish(Worker *worker, const Options *options, Printer *out);

static inline void put_bytes(Printer *out, const char *bytes, size_t size)
{
    VEC_RESERVE(out->arena, &out->text, size + 1);
    memcpy(out->text.items + out->text.count, bytes, size);
    out->text.count += (uint32_t)size;
}

static inline void put(Printer *out, const char *text)
{
    put_bytes(out, text, strlen(text));
}

#define put_format(out, ...) text_format((out)->arena, &(out)->text, __VA_ARGS__)

// The width of the first column of the memory map.
#define NAME_COLUMN 16

void put_spaces(Printer *out, size_t count);
// Text in a column. If it leaves less than `margin` spaces, the next column starts on a new line.
void put_column(Printer *out, const char *text, size_t width, size_t margin);
// With all the digits that the target's addresses have.
void put_address(Printer *out, uint64_t address);
// An address and a size, in their columns.
void put_extent(Printer *out, uint64_t address, uint64_t size);

// Whole lines.

void put_input_section(Printer *out, const char *name, uint64_t address, uint64_t size, uint32_t file);
void put_label(Printer *out, uint64_t address, const char *name);
// Why an archive member is in the link; the first comes with a heading. `referrer` and `symbol` may be null.
void put_archive_member(Printer *out, uint32_t file, const char *referrer, const char *symbol,
                        bool is_whole_archive);
