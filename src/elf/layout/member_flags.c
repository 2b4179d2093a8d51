// The scan goes by an input section's flags, but it is the output section that is loaded and protected. So
// where a script makes the two differ, the input takes the output's flags before the scan.
#include "elf/layout/plan.h"

static bool may_differ(const Layout *layout)
{
    VEC_EACH (section, &layout->sections)
        if ((*section)->description->read_only)
            return true;
    return layout->user_rule_count;
}

static PlannedSection *destination_of(const Link *link, const InputSection *section)
{
    if (section->rule == RULE_ORPHAN)
        return find_planned_section(link->layout, section_name(link, section));
    return section->rule == RULE_DISCARD ? NULL : link->layout->rules.items[section->rule].owner;
}

// A table of vectors in assembly often lacks the `a` flag. Debug data is left alone, even where a script
// loads it, since it must not keep code alive.
static bool may_join_loaded(const Link *link, const InputSection *section)
{
    return section->reloc_count && section->rule < link->layout->user_rule_count &&
           !(section->traits & (TRAIT_DEBUG | TRAIT_COMPRESSED));
}

static bool will_be_loaded(const PlannedSection *section)
{
    return (section->has_loaded_input || section->has_data) && !section->description->not_allocated;
}

void adopt_output_flags(Link *link)
{
    if (link_is_relocatable(link) || !may_differ(link->layout))
        return;
    SectionList unloaded = {0};
    VEC_EACH (file, &link->objects) {
        for (uint32_t i = 0; *file != link->internal && i < (*file)->section_count; i++) {
            InputSection *section = &(*file)->sections[i];
            PlannedSection *destination = destination_of(link, section);
            if (!destination)
                continue;
            if (destination->description->read_only)
                section->flags &= (uint16_t)~SHF_WRITE;
            if (section->flags & SHF_ALLOC)
                destination->has_loaded_input = true;
            else if (may_join_loaded(link, section))
                VEC_PUSH(link->arena, &unloaded, section);
        }
    }
    VEC_EACH (entry, &unloaded) {
        InputSection *section = *entry;
        if (will_be_loaded(destination_of(link, section))) {
            section->flags |= SHF_ALLOC;
            section->traits |= section->traits & TRAIT_IS_DEPENDENT ? 0 : TRAIT_KEEP;
        }
    }
}
