#include "script/glob.h"

static bool is_wildcard(char byte)
{
    return byte == '*' || byte == '?' || byte == '[';
}

Glob glob_exact(const char *text, size_t size)
{
    return (Glob){.literal = text, .literal_size = (uint32_t)size, .rest = "", .kind = GLOB_EXACT};
}

// Takes one byte, or an escape and the byte after it. A final backslash stands for itself.
static uint8_t take_byte(const char **next, const char *end)
{
    if (**next == '\\' && *next + 1 < end)
        ++*next;
    return (uint8_t)*(*next)++;
}

Glob glob_compile(Arena *arena, const char *pattern, size_t size)
{
    const char *rest = pattern, *end = pattern + size;
    uint32_t literal_size = 0;
    for (; rest < end && !is_wildcard(*rest); literal_size++)
        take_byte(&rest, end);

    Glob glob = {pattern, rest, literal_size, (uint32_t)(end - rest), GLOB_EXACT};
    if (pattern + literal_size != rest) {
        uint8_t *unescaped = NEW_ARRAY(arena, uint8_t, literal_size);
        glob.literal = (const char *)unescaped;
        for (const char *next = pattern; next < rest;)
            *unescaped++ = take_byte(&next, end);
    }
    if (rest == end)
        return glob;
    while (rest < end && *rest == '*')
        rest++;
    glob.kind = rest < end ? GLOB_GENERAL : literal_size ? GLOB_PREFIX : GLOB_ALL;
    return glob;
}

// `next` follows a `[`. Returns what follows the closing bracket, or null if there is none.
static const char *match_set(const char *next, const char *end, uint8_t byte, bool *matches)
{
    bool negated = next < end && (*next == '!' || *next == '^');
    next += negated;
    bool found = false;
    // A `]` that comes first is a member.
    for (const char *first = next; next < end;) {
        if (*next == ']' && next != first) {
            *matches = found != negated;
            return next + 1;
        }
        uint8_t low = take_byte(&next, end), high = low;
        if (end - next >= 2 && next[0] == '-' && next[1] != ']') {
            next++;
            high = take_byte(&next, end);
        }
        found |= low <= byte && byte <= high;
    }
    return NULL;
}

// Takes one element other than `*`. From `*unclosed` on, no `[` has a closing bracket; remembering that
// keeps a run of them from being searched over and over.
static bool match_element(const char **next, const char *end, const char **unclosed, uint8_t byte)
{
    if (**next == '?') {
        ++*next;
        return true;
    }
    if (**next == '[' && *next < *unclosed) {
        bool matches = false;
        const char *after = match_set(*next + 1, end, byte, &matches);
        if (after) {
            *next = after;
            return matches;
        }
        *unclosed = *next;
    }
    return take_byte(next, end) == byte;
}

// Only the latest `*` is ever retried: whatever an earlier one could absorb, it can absorb as well.
bool glob_match_rest(const Glob *glob, const char *text, size_t size)
{
    const char *next = glob->rest, *end = next + glob->rest_size, *unclosed = end;
    const char *after_star = NULL;
    size_t star_reach = 0;
    for (size_t i = 0; i < size;) {
        if (next < end && *next == '*') {
            after_star = ++next;
            star_reach = i;
            if (next == end)
                return true;
        } else if (next < end && match_element(&next, end, &unclosed, (uint8_t)text[i])) {
            i++;
        } else if (after_star) {
            next = after_star;
            i = ++star_reach;
        } else {
            return false;
        }
    }
    while (next < end && *next == '*')
        next++;
    return next == end;
}
