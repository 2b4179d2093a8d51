// Rounds of layout for architectures whose code depends on its addresses: thunks join it, or it shrinks.
#include "elf/layout/plan.h"

#include "elf/arch/machine.h"

#define MAX_ADJUSTMENTS 40

SectionList *layout_open_rule(Link *link, uint32_t index)
{
    Rule *rule = &link->layout->rules.items[index];
    if (!rule->is_open) {
        rule->listed = (SectionList){0};
        VEC_RESERVE(link->arena, &rule->listed, rule->summary.count + 1);
        for (uint32_t i = 0; i < rule->summary.count; i++)
            VEC_PUSH(link->arena, &rule->listed, rule->members[i]);
        rule->unlisted_count = 0;
        rule->unlisted_extent = (Extent){0};
        rule->is_open = rule->is_sorted = true;
    }
    return &rule->listed;
}

static void measure_open_rules(const Layout *layout)
{
    VEC_EACH (rule, &layout->rules) {
        if (!rule->is_open)
            continue;
        PlannedSection *owner = rule->owner;
        owner->summary.count += rule->listed.count - rule->summary.count;
        rule->summary.count = rule->listed.count;
        measure_rule(rule);
        owner->member_alignment =
            max_u64(owner->member_alignment, alignment_from_log2(rule->extent.alignment_log2));
    }
    VEC_EACH (symbol, &layout->symbols)
        (*symbol)->has_prefix = false;
}

bool assign_adjusted_addresses(Link *link)
{
    Layout *layout = link->layout;
    // An assertion may hold only once the code has shrunk.
    layout->is_tentative = true;
    for (Machine *machine = link->machine;; machine->round++) {
        if (!assign_addresses(link))
            return false;
        number_outputs(link);
        place_members(link);
        finish_script_symbols(link);
        if (!link->target->adjust_layout(link))
            break;
        if (!diag_checkpoint(link->worker))
            return false;
        if (machine->round == MAX_ADJUSTMENTS)
            return diag_error(link->worker, 0,
                              "the size of the code did not settle after %d rounds of layout",
                              MAX_ADJUSTMENTS);
        measure_open_rules(layout);
    }
    layout->is_tentative = false;
    return !layout->has_problems || assign_addresses(link);
}
