#include "base/diagnostic.h"

#include "base/json.h"
#include "base/path.h"

#include <inttypes.h>

const char *severity_name(Severity severity)
{
    return severity == SEVERITY_ERROR ? "error" : severity == SEVERITY_WARNING ? "warning" : "note";
}

SourcePosition diagnostic_position(const Diagnostic *diagnostic)
{
    SourcePosition position = diagnostic->position;
    VEC_EACH (detail, &diagnostic->details)
        if (!position.file)
            position = detail->place.source;
    return position;
}

// ---- Text ----

static bool is_harmless(uint8_t byte)
{
    return (byte >= ' ' && byte != 0x7F) || byte == '\t' || byte == '\n';
}

// Names come from the inputs, and must not be able to give orders to a terminal.
static void append_escaped(Arena *arena, TextBuffer *out, const char *text)
{
    for (;;) {
        size_t length = 0;
        while (is_harmless((uint8_t)text[length]))
            length++;
        text_append(arena, out, text, length);
        if (!text[length])
            return;
        text_format(arena, out, "\\x%02x", (unsigned)text[length]);
        text += length + 1;
    }
}

static void append_source(Arena *arena, TextBuffer *out, SourcePosition source)
{
    const char *name = path_base_name(source.file);
    append_escaped(arena, out, name);
    text_format(arena, out, ":%u", source.line);
    if (name != source.file)
        append_escaped(arena, out, arena_format(arena, " (%s:%u)", source.file, source.line));
}

static void append_place(Arena *arena, TextBuffer *out, const char *lead, const InputPlace *place)
{
    text_format(arena, out, "%s ", lead);
    if (place->source.file) {
        append_source(arena, out, place->source);
        text_format(arena, out, "\n>>> %*s ", (int)strlen(lead), "");
    }
    append_escaped(arena, out, place->object);
    if (!place->symbol && !place->section)
        return;
    text_append(arena, out, ":(", 2);
    append_escaped(arena, out, place->symbol ? place->symbol : place->section);
    if (!place->symbol)
        text_format(arena, out, "+0x%" PRIx64, place->offset);
    text_append(arena, out, ")", 1);
}

static void append_detail(Arena *arena, TextBuffer *out, const DiagnosticDetail *detail, bool color)
{
    text_append(arena, out, "\n>>> ", 5);
    if (detail->kind == DETAIL_REFERENCE)
        append_place(arena, out, "referenced by", &detail->place);
    else if (detail->kind == DETAIL_DEFINITION)
        append_place(arena, out, detail->place.source.file ? "defined at" : "defined in", &detail->place);
    else if (detail->kind == DETAIL_NOTE)
        text_format(arena, out, "%s", color ? "\033[0;36mnote: \033[0m" : "note: ");
    else if (detail->kind == DETAIL_HINT)
        text_format(arena, out, "%s", color ? "\033[0;32mhint: \033[0m" : "hint: ");
    if (detail->text && detail->place.object)
        text_append(arena, out, " ", 1);
    if (detail->text)
        append_escaped(arena, out, detail->text);
}

void diagnostic_write_text(Arena *arena, TextBuffer *out, const Diagnostic *diagnostic, bool color)
{
    append_escaped(arena, out, diagnostic->message);
    VEC_EACH (detail, &diagnostic->details)
        append_detail(arena, out, detail, color);
}

// ---- JSON ----

static void append_member(Arena *arena, TextBuffer *out, const char *name, const char *value)
{
    if (!value)
        return;
    text_format(arena, out, ",\"%s\":", name);
    json_append_string(arena, out, value);
}

static void append_position_members(Arena *arena, TextBuffer *out, SourcePosition position)
{
    append_member(arena, out, "file", position.file);
    if (position.line)
        text_format(arena, out, ",\"line\":%u", position.line);
    if (position.column)
        text_format(arena, out, ",\"column\":%u", position.column);
}

static void append_detail_object(Arena *arena, TextBuffer *out, const DiagnosticDetail *detail)
{
    static const char kinds[][12] = {[DETAIL_TEXT] = "text",
                                     [DETAIL_REFERENCE] = "reference",
                                     [DETAIL_DEFINITION] = "definition",
                                     [DETAIL_NOTE] = "note",
                                     [DETAIL_HINT] = "hint"};
    const InputPlace *place = &detail->place;
    text_format(arena, out, "{\"kind\":\"%s\"", kinds[detail->kind]);
    append_member(arena, out, "text", detail->text);
    append_member(arena, out, "object", place->object);
    append_member(arena, out, "section", place->section);
    if (place->section)
        text_format(arena, out, ",\"offset\":%" PRIu64, place->offset);
    append_member(arena, out, "symbol", place->symbol);
    append_position_members(arena, out, place->source);
    text_append(arena, out, "}", 1);
}

void diagnostic_write_json(Arena *arena, TextBuffer *out, const Diagnostic *diagnostic)
{
    text_format(arena, out, "{\"severity\":\"%s\"", severity_name(diagnostic->severity));
    append_member(arena, out, "code", diagnostic->code);
    append_member(arena, out, "message", diagnostic->message);
    append_member(arena, out, "subject", diagnostic->subject);
    append_position_members(arena, out, diagnostic_position(diagnostic));
    text_format(arena, out, ",\"details\":[");
    VEC_EACH (detail, &diagnostic->details) {
        if (detail != diagnostic->details.items)
            text_append(arena, out, ",", 1);
        append_detail_object(arena, out, detail);
    }
    text_format(arena, out, "]}\n");
}
