#include "script/source.h"

#include "base/diag.h"

// A generated script may be one enormous line, so only this much is shown on each side of the caret.
#define CONTEXT_BYTES 100

static bool continues_character(uint8_t byte)
{
    return (byte & 0xC0) == 0x80;
}

static bool is_line_end(uint8_t byte)
{
    return byte == '\n' || byte == '\r';
}

// Control characters become `?`: the file may not be text at all, and the message goes to a terminal.
static void append_excerpt(Arena *arena, TextBuffer *out, Bytes text, size_t line_start, size_t offset)
{
    size_t start = offset - min_u64(offset - line_start, CONTEXT_BYTES);
    while (start < offset && continues_character(text.data[start]))
        start++;
    text_format(arena, out, "\n>>> ");
    for (size_t i = start; i < text.size && !is_line_end(text.data[i]); i++) {
        uint8_t byte = text.data[i];
        if (i >= offset + CONTEXT_BYTES + (continues_character(byte) ? 3 : 0))
            break;
        bool is_control = (byte < ' ' && byte != '\t') || byte == 0x7F;
        text_append(arena, out, is_control ? (const void *)"?" : &byte, 1);
    }
    text_format(arena, out, "\n>>> ");
    for (size_t i = start; i < offset; i++)
        if (!continues_character(text.data[i]))
            text_append(arena, out, text.data[i] == '\t' ? "\t" : " ", 1);
    text_append(arena, out, "^", 1);
}

// Also gives the offset at which the line starts.
static SourcePosition find_line(ScriptPosition position, size_t *start)
{
    Bytes text = position.source->text;
    size_t offset = min_u64(position.offset, text.size);
    uint32_t line = 1, column = 1;
    *start = 0;
    for (size_t i = 0; i < offset; i++) {
        if (is_line_end(text.data[i])) {
            line += !(text.data[i] == '\n' && i && text.data[i - 1] == '\r');
            column = 1;
            *start = i + 1;
        } else {
            column += !continues_character(text.data[i]);
        }
    }
    return (SourcePosition){position.source->path, line, column};
}

const char *script_describe(Arena *arena, ScriptPosition position, const char *message)
{
    if (!position.source)
        return message;
    size_t line_start;
    SourcePosition found = find_line(position, &line_start);
    TextBuffer out = {0};
    text_format(arena, &out, "%s:%u:%u: %s", found.file, found.line, found.column, message);
    append_excerpt(arena, &out, position.source->text, line_start,
                   min_u64(position.offset, position.source->text.size));
    return out.items;
}

PRINTF_LIKE(4, 0)
static void report(Worker *worker, Severity severity, ScriptPosition position, const char *format,
                   va_list arguments)
{
    const char *message = arena_vformat(&worker->arena, format, arguments);
    Diagnostic diagnostic =
        diag_from_text(&worker->arena, severity, 0, script_describe(&worker->arena, position, message));
    size_t line_start;
    diagnostic.code = "script";
    if (position.source)
        diagnostic.position = find_line(position, &line_start);
    diag_report(worker, diagnostic);
}

bool script_error(Worker *worker, ScriptPosition position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(worker, SEVERITY_ERROR, position, format, arguments);
    va_end(arguments);
    return false;
}

void script_warning(Worker *worker, ScriptPosition position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(worker, SEVERITY_WARNING, position, format, arguments);
    va_end(arguments);
}
