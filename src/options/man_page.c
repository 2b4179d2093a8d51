// The man page, which is the manual with roff's markup in place of Markdown's.
#include "options/help.h"

static const char heading[] =
    ".\\\" Made from src/options/table.def by: build/unit/options_manual docs/options.md\n"
    ".TH VELD 1\n"
    ".nh\n"
    ".ad l\n"
    ".SH NAME\n"
    "veld \\- link objects and libraries\n"
    ".SH SYNOPSIS\n"
    "\\fBveld\\fR [\\fIOPTION\\fR | \\fIFILE\\fR | \\fB@\\fIRESPONSE\\-FILE\\fR]...\n"
    ".br\n"
    "\\fBveld\\fR \\fISUBCOMMAND\\fR [\\fIARGUMENT\\fR]...\n"
    ".SH SUBCOMMANDS\n"
    "Each has \\fB\\-\\-help\\fR. Under any name but \\fBveld\\fR, these words are file names.\n"
    ".TP\n"
    "\\fBveld link\\fR \\fIFILE\\fR...\n"
    "Link with the startup files and the C library, which veld finds by itself\n"
    ".TP\n"
    "\\fBveld exec\\fR \\fIFILE\\fR... [\\fB\\-\\-\\fR \\fIARGUMENT\\fR...]\n"
    "Run objects without writing a program\n"
    ".TP\n"
    "\\fBveld inspect\\fR \\fIFILE\\fR...\n"
    "Show what a file holds, and where its bytes go\n"
    ".TP\n"
    "\\fBveld run\\fR \\fICOMMAND\\fR...\n"
    "Run a build with veld as its linker\n"
    ".SH DESCRIPTION\n";

// Writes the text up to `end` as one line.
static void write_text(Arena *arena, TextBuffer *out, const char *text, const char *end)
{
    bool in_code = false, is_strong = false;
    text_format(arena, out, "\\&");
    for (; text < end; text++) {
        if (*text == '`') {
            in_code = !in_code;
            text_format(arena, out, "\\f%c", in_code ? 'B' : 'R');
        } else if (!in_code && starts_with(text, "**")) {
            is_strong = !is_strong;
            text_format(arena, out, "\\f%c", is_strong ? 'I' : 'R');
            text++;
        } else if (!in_code && starts_with(text, "](")) {
            text += strcspn(text, ")");
        } else if (*text == '-' || (*text == '\\' && in_code)) {
            text_format(arena, out, "\\%c", *text == '-' ? '-' : 'e');
        } else if (in_code ||
                   (*text != '\\' && !(*text == '[' && starts_with(text + strcspn(text, "]"), "](")))) {
            text_append(arena, out, text, 1);
        }
    }
    text_format(arena, out, "\n");
}

static void write_line(Arena *arena, TextBuffer *out, const char *line, const char *end)
{
    if (starts_with(line, "## ")) {
        text_format(arena, out, ".SH %.*s\n", (int)(end - line - 3), line + 3);
    } else if (starts_with(line, "| `")) {
        const char *divider = strstr(line, " | ");
        text_format(arena, out, ".TP\n");
        write_text(arena, out, line + 2, divider);
        write_text(arena, out, divider + 3, end - 2);
    } else if (starts_with(line, "- ")) {
        text_format(arena, out, ".IP \\(bu 2\n");
        write_text(arena, out, line + 2, end);
    } else if (!strchr("#<|\n", *line)) {
        write_text(arena, out, line + strspn(line, " "), end);
    }
}

void options_write_man_page(Arena *arena, TextBuffer *out)
{
    TextBuffer manual = {0};
    options_write_manual(arena, &manual);
    text_format(arena, out, "%s", heading);
    for (const char *line = manual.items, *end; (end = strchr(line, '\n')); line = end + 1)
        write_line(arena, out, line, end);
}
