#include "options/help.h"

#include "options/table.h"

#include <ctype.h>

#define HELP_COLUMN 34
#define LINE_WIDTH 100

typedef enum { STATUS_IMPLEMENTED, STATUS_IGNORED, STATUS_UNSUPPORTED } Status;

// An option, or one value of an option that has a row for each.
typedef struct {
    const char *section, *help;
    TextList spellings;
    Status status;
} Entry;

typedef VEC(Entry) EntryList;

// `value` has the table's form, such as "=FILE". After a single letter a space stands for the `=`.
static const char *spell(Arena *arena, const char *name, const char *value)
{
    if (!name[2] && value[0] == '=')
        return arena_format(arena, "%s %s", name, value + 1);
    return arena_format(arena, "%s%s", name, value);
}

static Entry make_entry(Arena *arena, const char *section, const OptionRow *option, const OptionRow *row)
{
    Entry entry = {section, option_text(row).help};
    entry.status = row->action == ACTION_IGNORE   ? STATUS_IGNORED
                   : row->action == ACTION_REFUSE ? STATUS_UNSUPPORTED
                                                  : STATUS_IMPLEMENTED;
    const char *value = option_text(option).value;
    if (row != option) {
        value = !row->name[0]               ? ""
                : same_text(row->name, "*") ? "=VALUE"
                                            : arena_format(arena, "=%s", row->name);
        if (entry.status != STATUS_IMPLEMENTED)
            entry.section = entry.status == STATUS_IGNORED ? ALREADY_SO : entry.help;
    }
    for (const OptionRow *name = option; name < option_after_aliases(option); name++)
        VEC_PUSH(arena, &entry.spellings, spell(arena, name->name, value));
    return entry;
}

static EntryList list_entries(Arena *arena)
{
    EntryList entries = {0};
    const char *section = "";
    const OptionRow *option = option_rows();
    for (const OptionRow *row = option; row->type != ROW_END; row++) {
        if (row->type == ROW_SECTION)
            section = option_text(row).help;
        if (row->type == ROW_OPTION)
            option = row;
        if (row->action != ACTION_NONE && row->action != ACTION_BY_VALUE)
            VEC_PUSH(arena, &entries, make_entry(arena, section, option, row));
    }
    return entries;
}

static const char *join_spellings(Arena *arena, const Entry *entry, const char *quote)
{
    TextBuffer text = {0};
    VEC_EACH (spelling, &entry->spellings)
        text_format(arena, &text, "%s%s%s%s", text.count ? ", " : "", quote, *spelling, quote);
    return text.items;
}

// Writes the names of all entries with the section of `first`, as wrapped lines.
static void write_names(Arena *arena, TextBuffer *out, const EntryList *entries, const Entry *first)
{
    size_t column = LINE_WIDTH;
    VEC_EACH (entry, entries) {
        if (!same_text(entry->section, first->section))
            continue;
        const char *names = join_spellings(arena, entry, "`");
        bool wraps = column + strlen(names) + 3 > LINE_WIDTH;
        text_format(arena, out, "%s%s%s", entry == first ? "" : ",", wraps ? "\n  " : " ", names);
        column = (wraps ? 0 : column) + strlen(names) + 2;
    }
    text_format(arena, out, "\n");
}

// Writes a list item for each section that has this status.
static void write_name_sections(Arena *arena, TextBuffer *out, const EntryList *entries, Status status)
{
    VEC_EACH (entry, entries) {
        const Entry *first = entries->items;
        while (!same_text(first->section, entry->section))
            first++;
        if (entry != first || entry->status != status)
            continue;
        text_format(arena, out, "\n- **%c%s:**", toupper(entry->section[0]), entry->section + 1);
        write_names(arena, out, entries, first);
    }
}

// Unsupported options stay out, because build systems search this text to learn what they may pass.
void options_write_help(Arena *arena, TextBuffer *out, const char *targets, const char *emulations)
{
    EntryList entries = list_entries(arena);
    text_format(arena, out,
                "Usage: veld [OPTION | FILE | @RESPONSE-FILE]...\n"
                "Link objects, archives and shared libraries into a program or a library.\n");
    const char *section = NULL;
    VEC_EACH (entry, &entries) {
        if (entry->status != STATUS_IMPLEMENTED)
            continue;
        if (entry->section != section)
            text_format(arena, out, "\n%s:\n", section = entry->section);
        const char *names = join_spellings(arena, entry, "");
        if (strlen(names) + 4 > HELP_COLUMN)
            text_format(arena, out, "  %s\n%*s%s\n", names, HELP_COLUMN, "", entry->help);
        else
            text_format(arena, out, "  %-*s%s\n", HELP_COLUMN - 2, names, entry->help);
    }
    text_format(arena, out, "\nveld: supported targets: %s\nveld: supported emulations: %s\n", targets,
                emulations);
}

static const char manual_introduction[] =
    "# Options\n"
    "\n"
    "<!-- Made from src/options/table.def by: build/unit/options_manual docs/options.md -->\n"
    "\n"
    "veld knows the options of GNU ld, gold, lld and mold. Each one is implemented, [ignored](#ignored)\n"
    "because it cannot change the result, or [unsupported](#unsupported) and an error. An unknown option is\n"
    "an error too; an unknown `-z` keyword is a warning.\n"
    "\n"
    "## Syntax\n"
    "\n"
    "- A long option takes one dash or two, but needs two if it starts with `o`. It cannot be abbreviated.\n"
    "- A value follows `=` or is the next word. After a single letter it can be joined on: `-lm`, `-znow`.\n"
    "  A value shown in brackets needs the `=`.\n"
    "- `-G` means `-shared`, unless a number follows.\n"
    "- `--` makes every later word a file.\n"
    "- `@FILE` stands for the words in FILE, where quotes and backslashes protect spaces. Response files\n"
    "  nest up to 32 deep.\n"
    "- A leading `=` or `$SYSROOT` in an input, `-L`, `-T` or `-rpath-link` stands for `--sysroot`.\n"
    "\n"
    "## Environment\n"
    "\n"
    "| Variable | Effect |\n"
    "|---|---|\n"
    "| `VELD_THREADS` | The default for `--threads` |\n"
    "| `VELD_INCREMENTAL` | `1` makes `--incremental` the default |\n"
    "| `LDEMULATION` | The default for `-m` |\n"
    "| `LD_RUN_PATH` | The default for `-rpath` |\n"
    "| `LD_LIBRARY_PATH` | Also searched for what shared libraries depend on |\n"
    "| `MAKEFLAGS`, `CARGO_MAKEFLAGS` | Without `--threads`, each extra thread takes a free jobserver token |\n"
    "| `NO_COLOR` | Turns off the colours on a terminal |\n";

void options_write_manual(Arena *arena, TextBuffer *out)
{
    EntryList entries = list_entries(arena);
    text_format(arena, out, "%s", manual_introduction);
    const char *section = NULL;
    VEC_EACH (entry, &entries) {
        if (entry->status != STATUS_IMPLEMENTED)
            continue;
        if (entry->section != section)
            text_format(arena, out, "\n## %s\n\n| Option | Effect |\n|---|---|\n", section = entry->section);
        text_format(arena, out, "| %s | ", join_spellings(arena, entry, "`"));
        for (const char *c = entry->help; *c; c++)
            text_format(arena, out, "%s%c", strchr("_*$", *c) ? "\\" : "", *c);
        text_format(arena, out, " |\n");
    }
    text_format(arena, out, "\n## Ignored\n");
    write_name_sections(arena, out, &entries, STATUS_IGNORED);
    text_format(arena, out, "\n## Unsupported\n");
    write_name_sections(arena, out, &entries, STATUS_UNSUPPORTED);
}
