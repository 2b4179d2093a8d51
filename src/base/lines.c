#include "base/lines.h"

#include "base/file.h"

#define BLANKS " \t\v\f"

const char *text_problem(Bytes *text)
{
    if (!text_skip_byte_order_mark(text))
        return "is UTF-16 or UTF-32; save it as UTF-8";
    return text->size && memchr(text->data, 0, text->size) ? "is not text: it holds a NUL byte" : NULL;
}

Lines split_lines(Arena *arena, Bytes text, char comment)
{
    Lines lines = {0};
    const char stops[] = {'\r', '\n', comment, 0};
    uint32_t number = 1;
    for (char *next = arena_text(arena, text.data, text.size); *next; number++) {
        char *start = next + strspn(next, BLANKS), *end = start + strcspn(start, stops);
        next = end + strcspn(end, "\r\n");
        next += starts_with(next, "\r\n") ? 2 : *next != 0;
        while (end > start && strchr(BLANKS, end[-1]))
            end--;
        *end = 0;
        if (*start)
            VEC_PUSH(arena, &lines, (Line){start, number});
    }
    return lines;
}
