// What the parts of the PE reader share.
#pragma once

#include "pe/coff.h"
#include "pe/read/read.h"

typedef struct {
    Worker *worker;
    Arena *arena;
    const char *archive;
    veld_file *file;
    Bytes bytes, strings;

    const CoffSection *headers;
    veld_section *sections; // one for each header, and room for as many again
    uint32_t section_count;
    uint32_t symbols_offset, symbol_count, symbol_size;
    veld_symbol **by_index; // null for an auxiliary record

    uint64_t base;
    uint32_t section_alignment, headers_size;
    PeDirectory directories[PE_DIRECTORY_COUNT];

    VEC(veld_symbol *) symbols;
    VEC(const veld_relocation *) relocations;
    TextList dependencies;
} PeReader;

// Reports it, and returns false.
bool pe_read_fault(const PeReader *reader, const char *cause);
veld_symbol *pe_read_add_symbol(PeReader *reader, veld_symbol symbol);
void pe_read_add_relocation(PeReader *reader, veld_relocation relocation);

// What an image's data directories hold. They are listed as its segments.
bool pe_read_directories(PeReader *reader, ReadDepth depth);

// Null for a type that has no name.
const char *coff_relocation_name(Arena *arena, uint32_t machine, uint32_t type);
const char *pe_base_relocation_name(Arena *arena, uint32_t type);
const char *pe_directory_name(Arena *arena, uint32_t index);
