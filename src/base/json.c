#include "base/json.h"

#include <iconv.h>
#include <wchar.h>

#define REPLACEMENT_CHARACTER 0xFFFD
#define LAST_CHARACTER 0x10FFFF

// Moves past one character, or past one byte if no character starts there.
static uint32_t take_character(Arena *arena, const char **text)
{
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    if ((intptr_t)decoder == -1)
        arena_out_of_memory(arena);
    wchar_t character = REPLACEMENT_CHARACTER;
    char *from = (char *)*text, *to = (char *)&character;
    size_t from_size = strnlen(from, 4), to_size = sizeof character;
    iconv(decoder, &from, &from_size, &to, &to_size);
    iconv_close(decoder);
    *text = to_size ? *text + 1 : from;
    return (uint32_t)character > LAST_CHARACTER ? REPLACEMENT_CHARACTER : (uint32_t)character;
}

static bool stands_for_itself(uint8_t byte)
{
    return byte >= ' ' && byte < 0x7F && byte != '"' && byte != '\\';
}

void json_append_string(Arena *arena, TextBuffer *out, const char *text)
{
    text_append(arena, out, "\"", 1);
    for (;;) {
        const char *start = text;
        while (stands_for_itself((uint8_t)*text))
            text++;
        text_append(arena, out, start, (size_t)(text - start));
        if (!*text)
            break;
        uint32_t character = (uint8_t)*text < 0x80 ? (uint8_t)*text++ : take_character(arena, &text);
        if (character == '"' || character == '\\')
            text_format(arena, out, "\\%c", (int)character);
        else if (character <= 0xFFFF)
            text_format(arena, out, "\\u%04x", character);
        else // a UTF-16 surrogate pair
            text_format(arena, out, "\\u%04x\\u%04x", 0xD800 + ((character - 0x10000) >> 10),
                        0xDC00 + (character & 0x3FF));
    }
    text_append(arena, out, "\"", 1);
}
