// --enable-non-contiguous-regions: an input section that would overflow its memory region moves on to the
// next rule that matches it. Sections only move down the script, so the rounds come to an end.
#include "elf/layout/plan.h"

#include "base/sort.h"

// Merged strings and unwind tables are parts of a whole, and thread-local data must stay in one block.
static bool can_move(const InputSection *section)
{
    bool is_whole = section->kind == SECTION_REGULAR || section->kind == SECTION_NOBITS ||
                    section->kind == SECTION_COMMON;
    return is_whole && !(section->flags & (SHF_TLS | SHF_LINK_ORDER));
}

static bool move_on(Link *link, InputSection *member)
{
    Rule *rules = link->layout->rules.items;
    const PlannedSection *from = rules[member->rule].owner;
    uint32_t next = can_move(member) ? member->rule : RULE_ORPHAN;
    while (next != RULE_ORPHAN && rules[next].owner == from)
        next = next_matching_rule(link, member, next);
    if (next == RULE_ORPHAN || rules[next].discards)
        return false;
    if (link->options->warn_of_spills)
        diag_warning(link->worker, DIAG_ORDER(member->file, member->index),
                     "%s: section '%s' does not fit in '%s', and moves on to '%s'",
                     file_display_name(link->arena, link->files[member->file]), section_name(link, member),
                     from->output.name, rules[next].owner->output.name);
    member->rule = next;
    VEC_PUSH(link->arena, &rules[next].listed, member);
    return true;
}

// Once one member has moved, those after it follow, which keeps their order. Returns whether any did.
static bool spill_section(Link *link, const PlannedSection *section)
{
    const Region *region = section->region;
    uint64_t freed = 0;
    bool has_moved = false;
    for (const Step *step = section->steps.first; step; step = step->next) {
        if (step->kind != STEP_RULE)
            continue;
        Rule *rule = &link->layout->rules.items[step->rule];
        uint64_t address = rule->start - freed;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < rule->listed.count; i++) {
            InputSection *member = rule->listed.items[i];
            uint64_t start = align_up(address, alignment_from_log2(member_alignment_log2(rule, member)));
            bool overflows =
                member->size && !range_fits(start - region->origin, member->size, region->length);
            if ((has_moved || overflows) && move_on(link, member)) {
                has_moved = true;
                continue;
            }
            rule->listed.items[kept++] = member;
            address = start + member->size;
        }

        rule->listed.count = kept;
        freed = extent_end(rule->extent, rule->start) - address;
    }
    return has_moved;
}

static int compare_input_order(const void *first, const void *second, const void *context)
{
    (void)context;
    const InputSection *a = *(InputSection *const *)first, *b = *(InputSection *const *)second;
    return a->file != b->file ? compare_u64(a->file, b->file) : (a > b) - (a < b);
}

static void measure_again(Link *link)
{
    Layout *layout = link->layout;
    VEC_EACH (section, &layout->sections)
        (*section)->summary = (Summary){0};
    VEC_EACH (rule, &layout->rules) {
        sort_stable(link->arena, (void *)rule->listed.items, rule->listed.count, sizeof(InputSection *),
                    compare_input_order, NULL);
        rule->summary = (Summary){0};
        VEC_EACH (member, &rule->listed)
            summary_add(link, &rule->summary, *member);
        summary_join(&rule->owner->summary, &rule->summary);
    }
    measure_rules(link);
    VEC_EACH (section, &layout->sections) {
        set_attributes(link, *section);
        decide_whether_kept(link, *section);
    }
    VEC_EACH (symbol, &layout->symbols)
        (*symbol)->has_prefix = false;
}

// Only the first section that spills has a true address, so a round stops there.
static bool spill_first_overflow(Link *link)
{
    VEC_EACH (section, &link->layout->sections)
        if ((*section)->is_kept && is_allocated(*section) && (*section)->region->source &&
            spill_section(link, *section))
            return true;
    return false;
}

bool spill_overflowing_sections(Link *link)
{
    link->layout->is_tentative = true;
    while (assign_addresses(link)) {
        if (!spill_first_overflow(link)) {
            link->layout->is_tentative = false;
            return true;
        }
        measure_again(link);
    }
    return false;
}
