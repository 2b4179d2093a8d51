// How much of a file a reader is to parse. Each level includes those before it.
#pragma once

typedef enum {
    READ_HEADER, // its kind and architecture
    READ_DEPENDENCIES,
    READ_SYMBOLS,
    READ_EVERYTHING,
} ReadDepth;
