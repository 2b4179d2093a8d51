// What the files that parse an ld64 command line share.
#pragma once

#include "macho/options/table.h"

typedef struct {
    Worker *worker;
    Arena *arena;
    DarwinOptions *options;
    Options *common;
    uint32_t position;     // of the option in hand; it orders the diagnostics
    TextList warnings;     // held back until -fatal_warnings and -w are known
    NameMap alias_targets; // by alias
    bool has_platform;
} DarwinParser;

// Errors are reported. `values` has as many as the row names.
void darwin_apply(DarwinParser *parser, const DarwinRow *row, const char *const *values);

// lists.c: lists of names, and the files that hold them.
void symbol_set_add(Arena *arena, SymbolSet *set, const char *pattern);
void darwin_add_alias(DarwinParser *parser, const char *target, const char *alias);
void darwin_read_symbol_file(DarwinParser *parser, const char *option, const char *path, SymbolSet *set);
void darwin_read_alias_file(DarwinParser *parser, const char *path);
void darwin_read_order_file(DarwinParser *parser, const char *path);
void darwin_read_file_list(DarwinParser *parser, const char *value);

// search.c
void darwin_settle_search_paths(DarwinParser *parser);
