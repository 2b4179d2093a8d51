// The option table: what its rows hold, and finding one. The rows themselves are in table.def.
//
// No row holds a pointer, so the table needs no relocation at start-up, and the help text lies apart,
// in pages that a link never touches.
#pragma once

#include "options/options.h"

#define ALREADY_SO "they ask for what veld does anyway"
#define OPTION_NAME_SIZE 48

typedef enum { ROW_END, ROW_SECTION, ROW_OPTION, ROW_ALIAS, ROW_VALUE } RowType;
typedef enum { TAKES_NOTHING, TAKES_VALUE, TAKES_OPTIONAL_VALUE, TAKES_GLUED_VALUE } Takes;
// What an option adds to Options.fingerprint.
typedef enum { HASHED_WHOLE, HASHED_NAME, HASHED_NOTHING } Hashed;

typedef enum {
    ACTION_NONE,
    ACTION_IGNORE, // with a constant, its value must be a number
    ACTION_REFUSE,
    ACTION_BY_VALUE, // one of the ROW_VALUE rows that follow has the action

    // These work on the row's field.
    ACTION_SET,
    ACTION_BITS,
    ACTION_TEXT,
    ACTION_LIST,
    ACTION_NUMBER,
    ACTION_PAGE_SIZE,
    ACTION_ADDRESS,
    ACTION_STATE,

    // These have code of their own.
    ACTION_INPUT,
    ACTION_COMPRESS,
    ACTION_COMPRESS_SECTIONS,
    ACTION_DEAD_RELOC,
    ACTION_DEBUG_FILE,
    ACTION_DEFSYM,
    ACTION_DEMANGLE,
    ACTION_DISCARD_SECTION,
    ACTION_DYNAMIC_LINKER,
    ACTION_END_GROUP,
    ACTION_END_LIB,
    ACTION_EXCLUDE_LIBS,
    ACTION_GIVEN_BUILD_ID,
    ACTION_GROUP,
    ACTION_HASH_STYLE,
    ACTION_INPUT_FORMAT,
    ACTION_JUST_SYMBOLS,
    ACTION_LATE_LIBRARY_PATHS,
    ACTION_LIBRARY_PATH,
    ACTION_LLVM_OPTION,
    ACTION_MAGIC,
    ACTION_NAMED_SECTION_START,
    ACTION_ORIGIN,
    ACTION_OUTPUT_FORMAT,
    ACTION_PACKAGE_METADATA,
    ACTION_PACK_RELOCS,
    ACTION_POP_STATE,
    ACTION_PRINT_MAP,
    ACTION_PUSH_STATE,
    ACTION_RELOCATABLE,
    ACTION_RESERVE,
    ACTION_SECTION_ALIGN,
    ACTION_SECTION_ORDER,
    ACTION_SECTION_START,
    ACTION_SIZE_BUDGET,
    ACTION_SEPARATE,
    ACTION_SHUFFLE,
    ACTION_START_GROUP,
    ACTION_START_LIB,
    ACTION_STRIP_DEBUG,
    ACTION_TEXT_SEGMENT,
    ACTION_THREADS,
    ACTION_TIME_TRACE,
    ACTION_UNIQUE,
    ACTION_UNRESOLVED,
    ACTION_WARN_TEXTREL,
} Action;

// Constants for the actions that set several fields.
enum { IN_OBJECTS = 1, IN_LIBRARIES = 2 };
enum { HASH_GNU = 1, HASH_SYSV = 2 };
enum { PACK_RELR = 1, PACK_ANDROID = 2 };
enum { SEPARATE_NOTHING, SEPARATE_CODE, SEPARATE_SEGMENTS };

typedef struct {
    char name[OPTION_NAME_SIZE]; // with its usual dashes: "--soname", "-Bstatic", "-z now"
    uint8_t type, takes, action, hashed;
    uint16_t field_offset, field_size;
    uint32_t constant;
} OptionRow;

typedef struct {
    const char *value, *help;
} OptionText;

// The rows, up to one of type ROW_END.
const OptionRow *option_rows(void);
OptionText option_text(const OptionRow *row);

static inline const char *without_dashes(const char *name)
{
    return name + (name[0] == '-') + (name[0] == '-' && name[1] == '-');
}

static inline bool option_is_only_for_windows(const OptionRow *row)
{
    return row->field_offset - offsetof(Options, pe) < sizeof(PeOptions);
}

// The option that has this name or alias, given without dashes. Null if there is none.
const OptionRow *option_find(const char *name, size_t length);
// The row for one value of an ACTION_BY_VALUE option, or null. "" stands for no value.
const OptionRow *option_find_value(const OptionRow *option, const char *value);
// The first row after an option's aliases.
const OptionRow *option_after_aliases(const OptionRow *option);
// Why an ACTION_REFUSE row is refused.
const char *option_refusal(const OptionRow *row);
// The spelling that a mistyped name, given without dashes, most likely meant. Null if none is close.
const char *option_suggest(const char *name, size_t length);
