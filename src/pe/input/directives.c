#include "pe/input/directives.h"

#include "pe/input/object.h"

#include <stdlib.h>
#include <strings.h>

#define LARGEST_ALIGNMENT 13

static char *without_quotes(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++)
        if (*from != '"')
            *to++ = *from;
    *to = 0;
    return text;
}

// These serve only Microsoft's compiler and libraries.
static bool has_no_effect(const char *name)
{
    static const char names[][sizeof "manifestdependency"] = {
        "disallowlib",        "editandcontinue", "failifmismatch", "guardsym",
        "manifestdependency", "nodefaultlib",    "throwingnew"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(name, names[i]) == 0)
            return true;
    return false;
}

// Ends `value` at its last separator, and returns what follows that, or null.
static char *split_value(char *value, char separator)
{
    char *found = strrchr(value, separator);
    if (found)
        *found++ = 0;
    return found;
}

static void apply(const PeLink *link, Worker *worker, PeFile *file, const char *name, char *value)
{
    Arena *arena = &worker->arena;
    PeDirectives *found = file->directives;
    if (strcasecmp(name, "export") == 0) {
        export_from_directive(worker, link->has_underscores, value, file->path, DIAG_ORDER(file->id, 0),
                              &found->exports);
    } else if (strcasecmp(name, "exclude-symbols") == 0) {
        VEC_PUSH(arena, &found->excluded_symbols, without_quotes(value));
    } else if (strcasecmp(name, "include") == 0) {
        VEC_PUSH(arena, &found->includes, without_quotes(value));
    } else if (strcasecmp(name, "defaultlib") == 0) {
        VEC_PUSH(arena, &found->libraries, without_quotes(value));
    } else if (strcasecmp(name, "alternatename") == 0) {
        const char *fallback = split_value(without_quotes(value), '=');
        if (fallback)
            VEC_PUSH(arena, &found->alternates, (PeAlternate){value, fallback});
        else
            pe_file_error(worker, file, "-alternatename:%s in .drectve lacks =SYMBOL", value);
    } else if (strcasecmp(name, "aligncomm") == 0) {
        const char *digits = split_value(without_quotes(value), ',');
        uint64_t power = digits ? strtoull(digits, NULL, 10) : UINT64_MAX;
        if (power <= LARGEST_ALIGNMENT)
            VEC_PUSH(arena, &found->common_alignments, (NamedValue){value, power});
        else
            pe_file_error(worker, file, "-aligncomm:%s in .drectve has no valid alignment", value);
    } else if (strcasecmp(name, "stack") == 0) {
        found->stack = without_quotes(value);
    } else if (strcasecmp(name, "heap") == 0) {
        found->heap = without_quotes(value);
    } else if (!has_no_effect(name)) {
        diag_warning(worker, DIAG_ORDER(file->id, 0), "%s: ignoring -%s in .drectve",
                     pe_file_name(arena, file), name);
    }
}

static bool is_blank(char character)
{
    return (unsigned char)character <= ' ';
}

void pe_read_directives(const PeLink *link, Worker *worker, PeFile *file, Bytes text)
{
    if (!text.size)
        return;
    if (!text_skip_byte_order_mark(&text)) {
        pe_file_error(worker, file, "its .drectve is in UTF-16 or UTF-32, which is unsupported");
        return;
    }
    if (!file->directives)
        file->directives = NEW(&worker->arena, PeDirectives);
    char *at = arena_text(&worker->arena, text.data, text.size), *end = at + text.size;
    for (; at < end; at++) {
        if (is_blank(*at))
            continue;
        char *word = at;
        for (bool is_quoted = false; *at && (is_quoted || !is_blank(*at)); at++)
            is_quoted ^= *at == '"';
        *at = 0;
        char *value = strchr(word, ':');
        if (value)
            *value++ = 0;
        apply(link, worker, file, word + (word[0] == '-' || word[0] == '/'), value ? value : at);
    }
}
