// The text of a link map. It is a row of pieces, so that the long stretches can be filled in by any thread.
// There is a line or two for every section and symbol, so these avoid printf.
#pragma once

#include "elf/link.h"

typedef struct LinkMap LinkMap;
typedef struct MapPiece MapPiece;

// Where one thread is writing.
typedef struct {
    const LinkMap *map;
    Arena *arena;
    TextBuffer text;
} Printer;

struct MapPiece {
    void (*print)(Printer *out, const MapPiece *piece);
    const void *subject;
    uint32_t first, count;
    uint64_t cursor; // for input sections: the offset at which the one before them ends
};

struct LinkMap {
    Link *link;
    const char **file_names; // by FileId
    Printer out;             // worker 0's
    VEC(TextBuffer) texts;   // what precedes each piece, and then the piece's own
    VEC(MapPiece) pieces;
    bool has_stand_ins; // PLT entries and copies have addresses
};

// Leaves a place after what `map->out` has printed, for the piece to fill in later.
void map_defer(LinkMap *map, MapPiece piece);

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
// " .text  ADDRESS SIZE FILE".
void put_section_line(Printer *out, const InputSection *section, uint64_t address, uint64_t size);
// Demangled, unless --no-demangle.
const char *map_symbol_name(const Link *link, Arena *arena, SymbolId id);
