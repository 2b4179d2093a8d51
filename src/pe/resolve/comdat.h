// What decides whether a COMDAT section stays.
#pragma once

#include "pe/link.h"

typedef enum {
    PE_COMDAT_NONE,  // it always does
    PE_COMDAT_LED,   // if the symbol record `number` wins
    PE_COMDAT_CHILD, // if section `number` does
    // GNU compilers give some sections neither a symbol nor a parent.
    PE_COMDAT_NAMED,        // if it is the first of its name, which is the symbol `number`
    PE_COMDAT_UNWIND_TABLE, // if the function that it describes does
    PE_COMDAT_UNWIND_DATA,  // if a table that stays refers to it
} PeComdatRule;

typedef struct PeComdat {
    uint32_t number;
    uint8_t rule, selection;
    uint16_t has_locals : 1;
    uint16_t padding : 15; // a compiler pads the section, but its own symbol tells the true size
} PeComdat;

#define PE_MOST_PADDING 0x7fffU
