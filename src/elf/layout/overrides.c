// The options that name sections, and that hold whatever the script says.
#include "elf/layout/plan.h"

void prepare_overrides(Link *link)
{
    Layout *layout = link->layout;
    const Options *options = link->options;
    VEC_EACH (pattern, &options->unique_sections)
        VEC_PUSH(link->arena, &layout->unique_patterns,
                 glob_compile(link->arena, *pattern, strlen(*pattern)));
    layout->has_overrides = options->unique_sections.count || options->discarded_sections.count;
}

// The last setting for a name is the only one in its list.
static uint64_t value_for(const NamedValueList *list, const char *name)
{
    VEC_EACH (entry, list)
        if (same_text(entry->name, name))
            return entry->value;
    return 0;
}

static bool is_named_unique(const Link *link, const char *name)
{
    VEC_EACH (pattern, &link->layout->unique_patterns)
        if (glob_match(pattern, name, strlen(name)))
            return true;
    return false;
}

// Sections that the linker takes apart or makes up have no contents of their own to set apart.
static bool can_stand_alone(const InputSection *section)
{
    return section->kind == SECTION_REGULAR || section->kind == SECTION_NOBITS;
}

uint32_t overridden_rule(const Link *link, const InputFile *file, const InputSection *section,
                         const char *name, uint32_t rule)
{
    if (file->kind == FILE_INTERNAL)
        return rule;
    if (value_for(&link->options->discarded_sections, name))
        return RULE_DISCARD;
    return rule != RULE_DISCARD && can_stand_alone(section) && is_named_unique(link, name) ? RULE_ORPHAN
                                                                                           : rule;
}

bool orphan_stands_alone(const Link *link, const InputSection *orphan, const char *name)
{
    return can_stand_alone(orphan) && orphan->file != link->internal->id &&
           (link->options->unique_orphans || is_named_unique(link, name));
}

uint64_t alignment_by_option(const Link *link, const char *output_name)
{
    return value_for(&link->options->section_alignments, output_name);
}
