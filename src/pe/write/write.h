// Writing the image: its headers, its sections, and after those the symbols and their strings.
#pragma once

#include "pe/link.h"

bool pe_write_image(PeLink *link);

// What the files of this folder share.

typedef struct {
    uint32_t offset, count;
    uint32_t strings_size;    // 0 if there is no string table
    TextBuffer first_strings; // the table's size, and the long names of sections
    uint32_t *name_offsets;   // by output section; 0 for a name that is in its header
    struct PeSymbolRun *runs;
    uint32_t run_count;
} PeSymbolTable;

// Where one run of symbols and their strings lie in the file.
typedef struct PeSymbolRun {
    uint64_t symbols_offset, strings_offset, strings_size;
    VEC(struct PeListedSymbol) symbols;
} PeSymbolRun;

static inline uint64_t pe_strings_offset(const PeSymbolTable *table)
{
    return table->offset + (uint64_t)table->count * sizeof(CoffSymbol);
}

// Returns the size of the file.
uint64_t pe_plan_symbol_table(PeLink *link, PeSymbolTable *table);
void pe_write_symbols(const PeSymbolTable *table, const PeSymbolRun *run, uint8_t *symbols, uint8_t *strings);

#define PE_HEADER_OFFSET 128 // of "PE\0\0"
#define PE_CHECKSUM_OFFSET (PE_HEADER_OFFSET + 4 + sizeof(CoffHeader) + offsetof(PeOptionalHeader, checksum))

uint64_t pe_headers_size(const PeLink *link, uint32_t section_count);
// `to` is zeroed. The checksum is left so.
void pe_write_headers(const PeLink *link, const PeSymbolTable *symbols, uint8_t *to);
