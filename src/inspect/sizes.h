// Where a file's bytes go. Every byte is counted once, so each breakdown adds up to the whole.
#pragma once

#include "inspect/origins.h"
#include "inspect/printer.h"

typedef enum { BY_SECTION, BY_INPUT, BY_SYMBOL, BREAKDOWN_COUNT } Breakdown;

typedef struct {
    const char *names[BREAKDOWN_COUNT]; // null where it is not known
    uint64_t file_size, memory_size;
} SizeItem;

typedef struct {
    const char *name;
    VEC(SizeItem) items;
    bool knows_inputs;
} Sizes;

// `origins` may be empty.
Sizes measure_file(Arena *arena, const veld_file *file, OriginList origins);

// What stands for a name that is not known.
const char *size_item_name(const SizeItem *item, Breakdown breakdown);

// These add to the printer's open group. `most_rows` is for each table; 0 for no limit.
void print_sizes(Printer *printer, const Sizes *sizes, uint64_t most_rows);
void print_size_changes(Printer *printer, const Sizes *before, const Sizes *after, uint64_t most_rows);
