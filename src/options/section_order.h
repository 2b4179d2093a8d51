// The list that --section-order takes.
#pragma once

#include "base/vec.h"

typedef enum {
    // These four stand for every section of their kind that the list does not name.
    ORDER_CODE,
    ORDER_CONSTANTS,
    ORDER_DATA,
    ORDER_ZEROS,
    ORDER_FILE_HEADER,
    ORDER_PROGRAM_HEADERS,
    ORDER_SECTION,
    ORDER_SYMBOL,
    ORDER_ADDRESS,
    ORDER_ALIGNMENT,
} OrderKind;

typedef struct {
    OrderKind kind;
    const char *name; // of a section or a symbol; otherwise the word as written
    uint64_t value;
} OrderItem;

typedef VEC(OrderItem) SectionOrder;

// The word for a kind up to ORDER_PROGRAM_HEADERS.
const char *order_keyword(OrderKind kind);
// Gives null, or what was expected instead of this text.
const char *parse_section_order(Arena *arena, const char *text, SectionOrder *order);
