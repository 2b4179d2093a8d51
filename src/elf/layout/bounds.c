// Symbols for the ends of every loaded output section: --start-stop gives its addresses, and
// --physical-image-base those that it is loaded at.
#include "elf/layout/plan.h"

#include "elf/resolve/symbols.h"

// For .data.rel.ro, the name ends in data_rel_ro.
static const char *bound_name(Arena *arena, const char *prefix, const char *section)
{
    TextBuffer name = {0};
    text_format(arena, &name, "%s", prefix);
    for (const char *c = section + (section[0] == '.'); *c; c++)
        text_append(arena, &name, is_identifier_character(*c) ? c : "_", 1);
    return name.items;
}

static void define_bound(Link *link, const char *name, SectionBound bound, bool only_if_used)
{
    if (only_if_used && !symbol_wants_provider(link, symbol_find(link, name)))
        return;
    SymbolId id = symbol_declare(link, name, 0);
    const Symbol *symbol = link_symbol(link, id);
    if (claim_strength(symbol->definition) > STRENGTH_SHARED || (symbol->facts & FACT_SCRIPT_DEFINES))
        return;
    bound.record = symbol_define_by_linker(link, id);
    bound.record->hidden = true;
    bound.record->absolute = bound.is_physical;
    VEC_PUSH(link->arena, &link->layout->bounds, bound);
}

static void define_bounds_of(Link *link, const char *section, bool only_if_used)
{
    if (link->options->bounds_every_section) {
        define_bound(link, bound_name(link->arena, "__start_", section), (SectionBound){section},
                     only_if_used);
        define_bound(link, bound_name(link->arena, "__stop_", section),
                     (SectionBound){section, .is_stop = true}, only_if_used);
    }
    if (link->options->physical_image_base.given) {
        define_bound(link, bound_name(link->arena, "__phys_start_", section),
                     (SectionBound){section, .is_physical = true}, only_if_used);
        define_bound(link, bound_name(link->arena, "__phys_stop_", section),
                     (SectionBound){section, .is_stop = true, .is_physical = true}, only_if_used);
    }
}

void layout_define_bounds(Link *link)
{
    // No section header shows where --section-order has put it.
    if (link->layout->file_header)
        define_bound(link, "__ehdr_start", (SectionBound){link->layout->file_header->output.name}, false);
    if (!link->options->bounds_every_section && !link->options->physical_image_base.given)
        return;
    NameMap seen = {0};
    VEC_EACH (file, &link->objects) {
        for (uint32_t i = 0; *file != link->internal && i < (*file)->section_count; i++) {
            const InputSection *section = &(*file)->sections[i];
            if (!(section->flags & SHF_ALLOC) || section->rule == RULE_DISCARD)
                continue;
            const char *name = layout_output_name(link, section);
            void **known = name_map_at(link->arena, &seen, name, strlen(name));
            if (!*known)
                define_bounds_of(link, name, false);
            *known = link;
        }
    }
    // It is too early to know which of these the linker will fill.
    VEC_EACH (section, &link->layout->sections)
        define_bounds_of(link, (*section)->output.name, true);
}

void place_section_bounds(Link *link)
{
    const Layout *layout = link->layout;
    VEC_EACH (bound, &layout->bounds) {
        const PlannedSection *section = find_planned_section(layout, bound->section);
        LinkerSymbol *record = bound->record;
        // An orphan that was all garbage has no place, and any empty range will do.
        record->address = !section             ? link->image_base
                          : bound->is_physical ? section->output.load_address
                                               : section->output.address;
        record->address += section && bound->is_stop ? section->output.size : 0;
        if (!section && layout->sections.count)
            section = section_near(layout->sections.items[0], record->address);
        else if (section && !section->output.index)
            section = section_near(section, record->address);
        record->output = section && !bound->is_physical ? section->output.index : 0;
    }
}
