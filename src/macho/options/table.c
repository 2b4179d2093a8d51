#include "macho/options/table.h"

#include "options/edit_distance.h"
#include "options/table.h"

#define AT(field) sizeof(((DarwinOptions *)0)->field), offsetof(DarwinOptions, field)
#define SET(field, value) DO_SET, AT(field), value
#define ON(field) SET(field, true)
#define OFF(field) SET(field, false)
#define FIELD(action, field) DO_##action, AT(field), 0
#define CALL_WITH(action, constant) DO_##action, 0, 0, constant
#define CALL(action) CALL_WITH(action, 0)

#define OPTION(name, values, action, help) {name, values, action, help},
#define HEADING(text) {"", "", CALL(HEADING), text},
#define ALIAS(name) {name, "", CALL(ALIAS)},
#define SHARED(name, values, help) {name, values, CALL(SHARED), help},
#define IGNORED(name, values) {name, values, CALL(IGNORE)},
#define REFUSED(name, values) {name, values, CALL(REFUSE)},

#define HELP_COLUMN 38
#define HELP_WIDTH 110

static const DarwinRow rows[] = {
#include "macho/options/table.def"
    {.action = DO_END},
};

static bool joins_value(const DarwinRow *row, const char *rest)
{
    if (row->action == DO_SHARED)
        return rest[0] == '=';
    // What clang passes on of its own optimisation level.
    if (same_text(row->name, "-O"))
        return same_text(rest, "fast") || (!rest[1] && strchr("0123456789sz", rest[0]));
    return row->values[0] && row->values[0] != ' ';
}

const DarwinRow *darwin_row_find(const char *word, const char **joined)
{
    // A whole name wins, so that -lto_library is no library.
    const DarwinRow *found = NULL;
    size_t found_length = 0;
    for (const DarwinRow *row = rows; row->action != DO_END; row++) {
        if (row->name[1] != word[1] || !starts_with(word, row->name))
            continue;
        size_t length = strlen(row->name);
        if (length > found_length && (!word[length] || joins_value(row, word + length))) {
            found = row;
            found_length = length;
        }
    }
    *joined = word + found_length;
    while (found && found->action == DO_ALIAS)
        found--;
    return found;
}

uint32_t darwin_row_value_count(const DarwinRow *row)
{
    if (row->action == DO_SHARED || !row->values[0] || row->values[0] == '[')
        return 0;
    uint32_t count = 1;
    for (const char *at = row->values + 1; *at; at++)
        count += *at == ' ';
    return count;
}

const char *darwin_row_refusal(const DarwinRow *row)
{
    while (row->action != DO_HEADING)
        row--;
    return row->help;
}

const char *darwin_row_suggest(const char *word)
{
    // GNU's names for the same things.
    static const char equivalents[][2][24] = {
        {"shared", "-dylib"},
        {"soname", "-install_name"},
        {"gc-sections", "-dead_strip"},
        {"as-needed", "-dead_strip_dylibs"},
        {"whole-archive", "-force_load"},
        {"version-script", "-exported_symbols_list"},
        {"sysroot", "-syslibroot"},
        {"entry", "-e"},
    };
    const char *name = without_dashes(word), *best = NULL;
    size_t length = strcspn(name, "="), best_distance = length < 8 ? 2 : 3;
    for (size_t i = 0; i < COUNT_OF(equivalents); i++)
        if (strlen(equivalents[i][0]) == length && starts_with(name, equivalents[i][0]))
            return equivalents[i][1];
    if (length < 3 || length >= sizeof rows->name)
        return NULL;
    for (const DarwinRow *row = rows; row->action != DO_END; row++) {
        size_t distance = edit_distance(name, length, without_dashes(row->name));
        if (distance < best_distance) {
            best = row->name;
            best_distance = distance;
        }
    }
    return best;
}

static void write_described(Arena *arena, TextBuffer *out, const DarwinRow *row)
{
    uint32_t start = out->count;
    text_format(arena, out, "  %s", row->name);
    for (const DarwinRow *alias = row + 1; alias->action == DO_ALIAS; alias++)
        text_format(arena, out, ", %s", alias->name);
    text_format(arena, out, "%s", row->values);
    int width = (int)(out->count - start);
    bool wraps = width >= HELP_COLUMN - 1;
    text_format(arena, out, "%s%*s%s\n", wraps ? "\n" : "", HELP_COLUMN - (wraps ? 0 : width), "", row->help);
}

// Writes the names of a run of rows that have no help, and returns the last.
static const DarwinRow *write_names(Arena *arena, TextBuffer *out, const DarwinRow *row)
{
    for (size_t width = 0;; row++) {
        text_format(arena, out, "%s%s", width ? " " : "  ", row->name);
        width += strlen(row->name) + (width ? 1 : 2);
        bool is_last = row[1].action != row->action;
        if (is_last || width + 1 + strlen(row[1].name) > HELP_WIDTH) {
            text_format(arena, out, "\n");
            width = 0;
        }
        if (is_last)
            return row;
    }
}

void darwin_options_write_help(Arena *arena, TextBuffer *out)
{
    text_format(arena, out, "Usage: ld64.veld [OPTION | FILE | @RESPONSE_FILE]...\n");
    for (const DarwinRow *row = rows; row->action != DO_END; row++) {
        if (row->action == DO_HEADING)
            text_format(arena, out, "\n%s%s:\n", row[1].action == DO_REFUSE ? "Refused, as " : "", row->help);
        else if (row->action == DO_IGNORE || row->action == DO_REFUSE)
            row = write_names(arena, out, row);
        else if (row->action != DO_ALIAS)
            write_described(arena, out, row);
    }
}
