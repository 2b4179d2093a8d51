// What the parts of the reader share.
#pragma once

#include "macho/format.h"
#include "macho/read/read.h"

typedef struct {
    Worker *worker;
    Arena *arena;
    const char *name; // for messages
    Bytes bytes;
    veld_file *file;
    uint64_t base; // the header's address
    VEC(const veld_segment *) segments;
    VEC(const veld_section *) sections;
    VEC(const MachSectionHeader *) headers;
    VEC(const veld_symbol *) symbols;
    VEC(const veld_relocation *) relocations;
    TextList dependencies;
    TextBuffer run_path;
    const SymtabCommand *table;
    veld_symbol *table_symbols; // by index
    Bytes exports, chains, rebases, binds, weak_binds, lazy_binds;
} ImageReader;

bool image_damaged(const ImageReader *reader, const char *cause) COLD;

// Adds what dyld does to a linked image as relocations, and what it binds as symbols.
bool read_loader_fixups(ImageReader *reader);
