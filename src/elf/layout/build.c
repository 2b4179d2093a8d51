// The stages of layout_build(), in order.
#include "elf/layout/plan.h"

// SUBALIGN and TYPE are needed before there are addresses. They may use symbols that are plain numbers.
bool evaluate_section_constants(Link *link)
{
    VEC_EACH (entry, &link->layout->sections) {
        PlannedSection *section = *entry;
        const SectionDescription *description = section->description;
        if (description->discard)
            continue;
        const Expression *subalignment =
            section->overlay ? section->overlay->subalignment : description->subalignment;
        uint64_t alignment = 1, type = SHT_NULL;
        if ((subalignment || description->type) && !link->layout->pass)
            assign_plain_symbols(link);
        if ((subalignment && !evaluate_constant(link, subalignment, &alignment)) ||
            (description->type && !evaluate_constant(link, description->type, &type)))
            return false;
        section->has_subalignment = subalignment != NULL;
        section->subalignment_log2 =
            (uint8_t)__builtin_ctzll(next_power_of_two(min_u64(alignment, EXTENT_LIMIT)));
        section->given_type = (uint32_t)type;
    }
    return true;
}

// A section that names no load region takes that of the one before it in the same memory region.
static void inherit_load_regions(const Layout *layout)
{
    const PlannedSection *previous = NULL;
    VEC_EACH (entry, &layout->sections) {
        PlannedSection *section = *entry;
        const SectionDescription *description = section->description;
        if (section->is_orphan && !is_allocated(section))
            continue;
        if (previous && !section->load_region && !description->load_address && !description->address &&
            !section->given_address.given && !section->overlay &&
            section->named_region == previous->named_region)
            section->load_region = previous->load_region;
        previous = section;
    }
}

static bool can_hold_symbols(const Layout *layout, const PlannedSection *section)
{
    return section->is_kept && is_allocated(section) && !is_thread_local(section) &&
           !is_header(layout, section);
}

static void find_neighbours(const Layout *layout)
{
    PlannedSection *nearest = NULL;
    VEC_EACH (section, &layout->sections) {
        if (can_hold_symbols(layout, *section))
            nearest = *section;
        (*section)->before = nearest;
    }
    nearest = NULL;
    for (uint32_t i = layout->sections.count; i--;) {
        PlannedSection *section = layout->sections.items[i];
        section->after = nearest;
        if (can_hold_symbols(layout, section))
            nearest = section;
    }
}

static bool holds_address(const PlannedSection *section, uint64_t address)
{
    return section && address - section->output.address <= section->output.size;
}

const PlannedSection *section_near(const PlannedSection *near, uint64_t address)
{
    if (!near->before || (!holds_address(near->before, address) && holds_address(near->after, address)))
        return near->after;
    return near->before;
}

// Returns whether a section ceased to be allocated.
static bool settle_headers(const Layout *layout)
{
    bool has_changed = false;
    VEC_EACH (section, &layout->sections) {
        OutputSection *output = &(*section)->output;
        // ELF wants the address to be a multiple of the alignment, and a script may give any address.
        if (output->address)
            output->alignment = min_u64(output->alignment, output->address & -output->address);
        if (is_hollow(*section)) {
            has_changed |= (*section)->is_kept && is_allocated(*section);
            output->flags &= ~(uint64_t)SHF_ALLOC;
        }
    }
    return has_changed;
}

static void list_outputs(Link *link, bool allocated)
{
    VEC_EACH (section, &link->layout->sections) {
        if (!(*section)->is_kept || is_allocated(*section) != allocated || is_header(link->layout, *section))
            continue;
        (*section)->output.index = link->outputs.count;
        VEC_PUSH(link->arena, &link->outputs, &(*section)->output);
    }
}

void number_outputs(Link *link)
{
    OutputSection *null_section = NEW(link->arena, OutputSection);
    null_section->name = "";
    link->outputs.count = 0;
    VEC_RESERVE(link->arena, &link->outputs, link->layout->sections.count + 1);
    VEC_PUSH(link->arena, &link->outputs, null_section);
    list_outputs(link, true);
    list_outputs(link, false);
    find_neighbours(link->layout);
}

void set_ordering_links(Link *link)
{
    VEC_EACH (entry, &link->outputs) {
        OutputSection *output = *entry;
        if (!(output->flags & SHF_LINK_ORDER))
            continue;
        for (uint32_t i = 0; i < output->members.count && !output->link; i++) {
            const InputSection *linked = linked_section(link, output->members.items[i]);
            output->link = linked ? linked->output : 0;
        }
        if (!output->link)
            output->flags &= ~(uint64_t)SHF_LINK_ORDER;
    }
}

bool layout_build(Link *link)
{
    Layout *layout = link->layout;
    if (!evaluate_section_constants(link))
        return false;
    if (link->options->spill_sections)
        VEC_EACH (rule, &layout->rules)
            rule->is_sorted = true;
    place_orphans(link, gather_members(link));
    measure_rules(link);
    VEC_EACH (section, &layout->sections)
        decide_whether_kept(link, *section);
    if (layout->ordered && !apply_section_order(link))
        return false;
    inherit_load_regions(layout);
    if (link->options->spill_sections && !spill_overflowing_sections(link))
        return false;
    bool adjusts = link->target->adjust_layout != NULL;
    if (!(adjusts ? assign_adjusted_addresses(link) : assign_addresses(link)))
        return false;
    if (link->options->print_memory_usage)
        print_memory_usage(link);
    if (!check_address_space(link) || (layout->ordered && !check_section_order(link)))
        return false;
    bool fits = check_addresses(link);
    if (settle_headers(layout) || !adjusts) {
        number_outputs(link);
        place_members(link);
    }
    set_ordering_links(link);
    finish_script_symbols(link);
    place_section_bounds(link);
    layout->is_placed = true;
    if (!fits)
        return false;
    check_cross_references(link);
    if (!assign_file_offsets(link))
        return false;
    check_permissions(link);
    return diag_checkpoint(link->worker);
}
