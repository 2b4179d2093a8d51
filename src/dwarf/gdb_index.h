// Builds GDB's index, in the format that its manual gives: which unit covers each address, and which
// units define each name. The bytes depend only on the order of the sources.
#pragma once

#include "base/runtime.h"

// A symbol's kind, as both the index and .debug_gnu_pubnames hold it in one byte.
enum {
    GDB_SYMBOL_TYPE = 1 << 4,
    GDB_SYMBOL_VARIABLE = 2 << 4,
    GDB_SYMBOL_FUNCTION = 3 << 4,
    GDB_SYMBOL_STATIC = 1 << 7,
};

typedef struct {
    uint64_t offset, size; // in the output
    uint64_t signature, type_offset;
    bool is_type;
} IndexedUnit;

// `unit` counts within a source's `units`, here and below.
typedef struct {
    uint64_t start, end;
    uint32_t unit;
} IndexedRange;

typedef struct {
    uint32_t text, size; // a stretch of IndexSource.text
    uint32_t unit;
    uint8_t kind;
} IndexedName;

// What one object adds.
typedef struct {
    _Alignas(64) Arena *arena;
    VEC(IndexedUnit) units;
    VEC(IndexedRange) ranges;
    VEC(IndexedName) names;
    TextBuffer text;
    // A name is listed under a compilation unit, and may be defined in a type unit that it refers to.
    // GDB follows that only in an index of version 7.
    bool hides_type_units;
} IndexSource;

// Fills in an empty source, from any thread, and perhaps more than once. Reports its own failure.
typedef bool (*IndexReader)(void *context, Worker *worker, uint32_t index, IndexSource *source);

// Empty if there are no units, a source cannot be read, or the index would pass the format's limits.
// `expected_names` is a guess at how many distinct names there are.
Bytes gdb_index_build(Worker *worker, uint32_t source_count, IndexReader read, void *context,
                      uint64_t expected_names);
