// The fuzz targets. Each gives some bytes to one kind of reader, most of them by way of a whole link in
// memory. They run in a folder that companions.sh has filled.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define MOST_VARIANTS 6

typedef struct FuzzTarget {
    const char *name;
    const char *file; // what the bytes are called
    // Command lines; the input's size picks one. With none, the bytes are read for inspection.
    const char *variants[MOST_VARIANTS];
    const char *sections; // most mutations stay within one section whose name holds this; or null
    // Null, or what is done in place of a link.
    void (*run)(const struct FuzzTarget *target, size_t variant, const uint8_t *data, size_t size);
} FuzzTarget;

// Null past the last.
const FuzzTarget *fuzz_target_at(size_t index);
const FuzzTarget *fuzz_target_named(const char *name);
void fuzz_run(const FuzzTarget *target, const uint8_t *data, size_t size);
