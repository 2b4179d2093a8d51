// The reports on which files define and use which symbols: --cref and -y. Worker 0.
#pragma once

#include "diagnose/map_text.h"

// In the order that a row of cross references lists them.
typedef enum { MENTION_DEFINES, MENTION_COMMON, MENTION_USES, MENTION_KINDS } MentionKind;

typedef struct CrossReferences CrossReferences;
// The name as the table shows it. Any thread.
typedef const char *(*SymbolNamer)(const void *link, Arena *arena, uint32_t symbol);

// Symbols' numbers are below `symbol_limit`.
CrossReferences *new_cross_references(Worker *worker, uint32_t symbol_limit, SymbolNamer name_of,
                                      const void *link);
// In the order of the files. Only a file's first mention of a symbol counts.
void add_cross_reference(CrossReferences *table, uint32_t symbol, uint32_t file, MentionKind kind);
void put_cross_references(Printer *out, CrossReferences *table);

// A line for -y. `fate` is what became of a definition, such as "chosen".
void print_mention(Worker *worker, const char *file, const char *name, MentionKind kind, bool is_weak,
                   const char *fate);
