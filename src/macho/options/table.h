// The table of ld64's options. The rows are in table.def. None holds a pointer, so the table costs an ELF
// link nothing at start-up.
#pragma once

#include "macho/options/options.h"

typedef enum {
    DO_END,
    DO_HEADING,
    DO_ALIAS, // of the row before
    DO_IGNORE,
    DO_REFUSE,
    DO_SHARED, // the parser of GNU command lines takes it

    // These work on the row's field.
    DO_SET,
    DO_TEXT,
    DO_LIST,
    DO_HEX,
    DO_DECIMAL,
    DO_DYLIB_VERSION,
    DO_SYMBOL,
    DO_SYMBOL_FILE,

    DO_INPUT_PATH, // these three have DARWIN_ bits for their constant
    DO_INPUT_LIBRARY,
    DO_INPUT_FRAMEWORK,

    DO_ALIAS_FILE,
    DO_ARCH,
    DO_CREATE_SECTION,
    DO_DYLD_ENVIRONMENT,
    DO_FILE_LIST,
    DO_FOLD,
    DO_MIN_VERSION,
    DO_NO_EXPORTS,
    DO_STRIP,
    DO_ONLY_VALUE, // the row spells the one value that is implemented, which is the default
    DO_ORDER_FILE,
    DO_OUTPUT,
    DO_PLATFORM,
    DO_PROTECT,
    DO_RENAME,
    DO_SDK_VERSION,
    DO_SECTION_ALIGNMENT,
    DO_SOURCE_VERSION,
    DO_SYMBOL_ALIAS,
    DO_UNDEFINED,
    DO_WARNINGS,
} DarwinAction;

typedef struct {
    char name[40];
    // Each value is a word after a space. Without the first space, the first may be joined to the name.
    char values[36];
    uint8_t action, field_size;
    uint16_t field_offset;
    uint32_t constant;
    char help[80]; // under a heading of refused options, the heading is the reason
} DarwinRow;

// The row of the option that a word starts, or null. `*joined` is what follows the name in the word.
const DarwinRow *darwin_row_find(const char *word, const char **joined);
uint32_t darwin_row_value_count(const DarwinRow *row);
const char *darwin_row_refusal(const DarwinRow *row);
// The option that a mistyped word most likely meant, or null.
const char *darwin_row_suggest(const char *word);
