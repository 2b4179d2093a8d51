// The text files that ld64's options name: lists of files, of symbols and of aliases, and order files.
#include "base/diag.h"
#include "base/file.h"
#include "base/lines.h"
#include "macho/options/parser.h"

#define BLANKS " \t\v\f"

void symbol_set_add(Arena *arena, SymbolSet *set, const char *pattern)
{
    size_t size = strlen(pattern);
    set->given = true;
    // An Objective-C method's name has brackets of its own.
    bool is_method = (pattern[0] == '-' || pattern[0] == '+') && pattern[1] == '[';
    if (strpbrk(pattern, is_method ? "*?" : "*?[")) {
        VEC_PUSH(arena, &set->patterns, glob_compile(arena, pattern, size));
        return;
    }
    void **slot = name_map_at(arena, &set->exact, pattern, size);
    if (!*slot)
        VEC_PUSH(arena, &set->names, pattern);
    *slot = set;
}

bool symbol_set_has(const SymbolSet *set, const char *name, size_t size)
{
    if (set->names.count && name_map_get(&set->exact, name, size))
        return true;
    VEC_EACH (pattern, &set->patterns)
        if (glob_match(pattern, name, size))
            return true;
    return false;
}

// The lines that are not empty, without blanks at their ends. `comment` starts one, unless it is 0.
static TextList read_lines(DarwinParser *parser, const char *option, const char *path, char comment)
{
    TextList lines = {0};
    MappedFile file;
    int error = file_open(parser->worker, path, &file);
    const char *problem = error ? NULL : text_problem(&file.bytes);
    if (error || problem) {
        diag_error(parser->worker, parser->position, "%s: cannot read %s: %s%s", option, path,
                   error ? "" : "it ", error ? describe_errno(parser->arena, error) : problem);
        return lines;
    }
    VEC_PUSH(parser->arena, &parser->options->list_files, path);
    VEC_PUSH(parser->arena, &parser->options->list_texts,
             arena_text(parser->arena, file.bytes.data, file.bytes.size));
    Lines numbered = split_lines(parser->arena, file.bytes, comment);
    VEC_EACH (line, &numbered)
        VEC_PUSH(parser->arena, &lines, line->text);
    return lines;
}

void darwin_read_symbol_file(DarwinParser *parser, const char *option, const char *path, SymbolSet *set)
{
    TextList lines = read_lines(parser, option, path, '#');
    set->given = true;
    VEC_EACH (line, &lines)
        symbol_set_add(parser->arena, set, *line);
}

void darwin_add_alias(DarwinParser *parser, const char *target, const char *alias)
{
    const char **known =
        (const char **)name_map_at(parser->arena, &parser->alias_targets, alias, strlen(alias));
    if (!*known) {
        *known = target;
        VEC_PUSH(parser->arena, &parser->options->aliases, (SymbolAlias){target, alias});
    } else if (!same_text(*known, target)) {
        diag_error(parser->worker, parser->position, "%s cannot be an alias of both %s and %s", alias, *known,
                   target);
    }
}

void darwin_read_alias_file(DarwinParser *parser, const char *path)
{
    TextList lines = read_lines(parser, "-alias_list", path, '#');
    VEC_EACH (line, &lines) {
        size_t length = strcspn(*line, BLANKS);
        const char *alias = *line + length + strspn(*line + length, BLANKS);
        if (!*alias || strpbrk(alias, BLANKS))
            diag_error(parser->worker, parser->position,
                       "%s: expected a symbol and its alias, but found '%s'", path, *line);
        else
            darwin_add_alias(parser, arena_text(parser->arena, *line, length), alias);
    }
}

// A line is [ARCH:][OBJECT.o:]SYMBOL. Colons also occur in the names of Objective-C methods.
void darwin_read_order_file(DarwinParser *parser, const char *path)
{
    static const char other_archs[][10] = {"i386", "x86_64h", "ppc", "ppc64", "arm", "armv7", "arm64_32"};
    TextList lines = read_lines(parser, "-order_file", path, '#');
    VEC_EACH (line, &lines) {
        OrderedSymbol entry = {*line};
        const char *colon = strchr(*line, ':');
        bool applies = true;
        if (colon) {
            const char *prefix = arena_text(parser->arena, *line, (size_t)(colon - *line));
            for (size_t i = 0; i < COUNT_OF(other_archs); i++)
                applies &= !same_text(prefix, other_archs[i]);
            entry.arch = macho_arch_by_name(prefix);
            if (entry.arch)
                entry.symbol = colon + 1 + strspn(colon + 1, BLANKS);
        }
        const char *suffix = strstr(entry.symbol, ".o:"), *member_suffix = strstr(entry.symbol, ".o):");
        const char *end = suffix ? suffix + 2 : member_suffix ? member_suffix + 3 : NULL;
        if (end) {
            entry.object = arena_text(parser->arena, entry.symbol, (size_t)(end - entry.symbol));
            entry.symbol = end + 1 + strspn(end + 1, BLANKS);
        }
        if (applies && *entry.symbol)
            VEC_PUSH(parser->arena, &parser->options->order, entry);
    }
}

void darwin_read_file_list(DarwinParser *parser, const char *value)
{
    // The comma may be part of the list's own name.
    const char *comma = file_exists(value) ? NULL : strrchr(value, ',');
    const char *path = comma ? arena_text(parser->arena, value, (size_t)(comma - value)) : value;
    TextList lines = read_lines(parser, "-filelist", path, 0);
    VEC_EACH (line, &lines) {
        const char *name = comma ? arena_format(parser->arena, "%s/%s", comma + 1, *line) : *line;
        VEC_PUSH(parser->arena, &parser->options->inputs, (DarwinInput){DARWIN_PATH, 0, name});
    }
}
