#include "options/table.h"

#include "base/elf_abi.h"
#include "options/edit_distance.h"

// The actions of table.def.
#define FIELD_OF(Type, field) .field_offset = offsetof(Type, field), .field_size = sizeof(((Type *)0)->field)
#define FIELD(field) FIELD_OF(Options, field)
#define SET(field, value) .action = ACTION_SET, FIELD(field), .constant = (value)
#define ON(field) SET(field, true)
#define OFF(field) SET(field, false)
#define BITS(field, bits) .action = ACTION_BITS, FIELD(field), .constant = (bits)
#define TEXT(field) .action = ACTION_TEXT, FIELD(field)
#define LIST(field) .action = ACTION_LIST, FIELD(field)
#define NUMBER(field) .action = ACTION_NUMBER, FIELD(field)
#define PAGE_SIZE_IN(field) .action = ACTION_PAGE_SIZE, FIELD(field)
#define ADDRESS(field, radix) .action = ACTION_ADDRESS, FIELD(field), .constant = (radix)
#define STATE(field, value) .action = ACTION_STATE, FIELD_OF(InputState, field), .constant = (value)
#define INPUT(kind) NEUTRAL(.action = ACTION_INPUT, .constant = (kind))
#define CALL(name) .action = ACTION_##name
#define CALL_WITH(name, value) .action = ACTION_##name, .constant = (value)
#define BY_VALUE .action = ACTION_BY_VALUE
#define IGNORE NEUTRAL(.action = ACTION_IGNORE)
#define REFUSE .action = ACTION_REFUSE
// Wraps an action that stays out of the fingerprint.
#define NEUTRAL(...) __VA_ARGS__, .hashed = HASHED_NOTHING
// Wraps one whose value names a file to read: the contents matter, and the path may change every build.
#define NAMES_FILE(...) __VA_ARGS__, .hashed = HASHED_NAME

#define IGNORED(name, value) OPTION(name, value, IGNORE, "")
#define IGNORED_NUMBER(name, value)                                                                          \
    OPTION(name, value, NEUTRAL(.action = ACTION_IGNORE, .constant = true), "")
#define UNSUPPORTED(name, value) OPTION(name, value, REFUSE, "")

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are string literals and designators.
#define TAKES(value)                                                                                         \
    (value[0] == '='   ? TAKES_VALUE                                                                         \
     : value[0] == '[' ? TAKES_OPTIONAL_VALUE                                                                \
     : value[0]        ? TAKES_GLUED_VALUE                                                                   \
                       : TAKES_NOTHING)
#define SECTION(text) {"", ROW_SECTION},
#define OPTION(name, value, action, help) {name, ROW_OPTION, TAKES(value), action},
#define ALIAS(name) {name, ROW_ALIAS},
#define VALUE(text, action, help) {text, ROW_VALUE, action},
static const OptionRow rows[] = {
#include "options/table.def"
    {"", ROW_END},
};
#undef SECTION
#undef OPTION
#undef ALIAS
#undef VALUE

// One byte for each row, so that memchr finds the two or three rows that could have a name.
#define KEY(length, first, last) ((uint8_t)((length) * 37 + (size_t)(first) * 11 + (size_t)(last)))
#define DASHES(name) (name[1] == '-' ? 2u : 1u)
#define SECTION(text) 0,
#define OPTION(name, value, action, help) ALIAS(name)
#define ALIAS(name) KEY(sizeof name - 1 - DASHES(name), name[DASHES(name)], name[sizeof name - 2]),
#define VALUE(text, action, help) 0,
static const uint8_t keys[] = {
#include "options/table.def"
};
#undef SECTION
#undef OPTION
#undef ALIAS
#undef VALUE

// Two strings for each row: the form of its value, and its help.
#define SECTION(text) "\0" text "\0"
#define OPTION(name, value, action, help) value "\0" help "\0"
#define ALIAS(name) "\0\0"
#define VALUE(text, action, help) "\0" help "\0"
static const char texts[] =
#include "options/table.def"
    ;
// NOLINTEND(bugprone-macro-parentheses)

const OptionRow *option_rows(void)
{
    return rows;
}

OptionText option_text(const OptionRow *row)
{
    const char *text = texts;
    for (ptrdiff_t skip = 2 * (row - rows); skip; skip--)
        text += strlen(text) + 1;
    return (OptionText){text, text + strlen(text) + 1};
}

static bool is_spelling(const OptionRow *row)
{
    return row->type == ROW_OPTION || row->type == ROW_ALIAS;
}

const OptionRow *option_find(const char *name, size_t length)
{
    if (length == 0 || length >= OPTION_NAME_SIZE)
        return NULL;
    uint8_t key = KEY(length, name[0], name[length - 1]);
    for (const uint8_t *at = keys; (at = memchr(at, key, (size_t)(keys + sizeof keys - at))); at++) {
        const OptionRow *row = &rows[at - keys];
        const char *candidate = without_dashes(row->name);
        if (!is_spelling(row) || strncmp(candidate, name, length) != 0 || candidate[length])
            continue;
        while (row->type == ROW_ALIAS)
            row--;
        return row;
    }
    return NULL;
}

const OptionRow *option_after_aliases(const OptionRow *option)
{
    do
        option++;
    while (option->type == ROW_ALIAS);
    return option;
}

const OptionRow *option_find_value(const OptionRow *option, const char *value)
{
    for (const OptionRow *row = option_after_aliases(option); row->type == ROW_VALUE; row++)
        if (same_text(row->name, value) || same_text(row->name, "*"))
            return row;
    return NULL;
}

const char *option_refusal(const OptionRow *row)
{
    while (row->type != ROW_SECTION && row->type != ROW_VALUE)
        row--;
    return option_text(row).help;
}

const char *option_suggest(const char *name, size_t length)
{
    if (length < 4 || length >= OPTION_NAME_SIZE)
        return NULL;
    const char *best = NULL, *completion = NULL;
    size_t best_distance = length < 8 ? 2 : 3;
    for (const OptionRow *row = rows; row->type != ROW_END; row++) {
        const char *known = without_dashes(row->name);
        if (!is_spelling(row) || starts_with(known, "z ") != starts_with(name, "z "))
            continue;
        size_t distance = edit_distance(name, length, known);
        if (distance < best_distance) {
            best = row->name;
            best_distance = distance;
        }
        // GNU ld accepts abbreviations, so people type them.
        if (!completion && strncmp(known, name, length) == 0)
            completion = row->name;
    }
    return best ? best : completion;
}
