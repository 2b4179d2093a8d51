#include "elf/input/remap.h"

#include "base/lines.h"
#include "elf/input/inputs.h"

static bool add_rule(Link *link, RemapList *rules, const char *text, const char *separators,
                     const char *origin)
{
    size_t length = strcspn(text, separators);
    const char *replacement = text + length + strspn(text + length, separators);
    if (!length || !*replacement)
        return diag_error(link->worker, 0, "%s: expected GLOB=FILE, but found '%s'", origin, text);
    VEC_PUSH(link->arena, rules, (Remap){glob_compile(link->arena, text, length), replacement});
    return true;
}

// A line holds a rule, whose glob ends at an `=` or a blank. `#` starts a comment.
static bool read_rules(Link *link, RemapList *rules, const char *path)
{
    MappedFile file;
    if (!inputs_read_text(link, path, "remap file", &file))
        return false;
    const char *problem = text_problem(&file.bytes);
    if (problem)
        return diag_error(link->worker, 0, "%s %s", path, problem);
    Lines lines = split_lines(link->arena, file.bytes, '#');
    VEC_EACH (line, &lines)
        if (!add_rule(link, rules, line->text, "= \t",
                      arena_format(link->arena, "%s:%u", path, line->number)))
            return false;
    return true;
}

bool remap_prepare(Link *link)
{
    RemapList rules = {0};
    VEC_EACH (rule, &link->options->input_remaps)
        if (!add_rule(link, &rules, *rule, "=", "--remap-inputs"))
            return false;
    VEC_EACH (path, &link->options->input_remap_files)
        if (!read_rules(link, &rules, *path))
            return false;
    link->inputs->remaps = rules;
    return true;
}

const char *remapped_path(const Link *link, const char *path)
{
    VEC_EACH (rule, &link->inputs->remaps)
        if (glob_match(&rule->pattern, path, strlen(path)))
            return rule->replacement;
    return path;
}
