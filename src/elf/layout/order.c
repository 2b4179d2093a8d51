// The orders that members may take other than that of the input: SORT, --sort-common, ranks and
// SHF_LINK_ORDER.
#include "elf/layout/plan.h"

#include "base/sort.h"
#include "elf/optimize/order.h"

#define MAX_INIT_PRIORITY 65535

typedef struct {
    InputSection *section;
    const InputFile *file;
    const char *name;
    uint64_t priority;
} SortEntry;

// .ctors and .dtors run from last to first, so their numbers count down. No number means last.
static uint64_t init_priority(const char *name)
{
    const char *dot = strrchr(name, '.');
    if (!dot || !dot[1])
        return UINT64_MAX;
    uint64_t number = 0;
    for (const char *digit = dot + 1; *digit; digit++) {
        if (*digit < '0' || *digit > '9' || number > UINT32_MAX)
            return UINT64_MAX;
        number = number * 10 + (uint64_t)(*digit - '0');
    }
    bool counts_down =
        dot == name + strlen(".ctors") && (starts_with(name, ".ctors") || starts_with(name, ".dtors"));
    return counts_down ? MAX_INIT_PRIORITY - number : number;
}

// Orphans' rules are made during layout, and come after the script's.
uint64_t layout_section_priority(const Link *link, const InputSection *section)
{
    const Layout *layout = link->layout;
    if (section->rule >= layout->script_rule_count)
        return UINT64_MAX;
    uint64_t rule = (uint64_t)section->rule << 48;
    if (layout->rules.items[section->rule].order.first != SORT_BY_INIT_PRIORITY)
        return rule;
    // Names break ties. GCC pads the number with zeros and Clang does not, which two characters tell.
    const char *name = section_name(link, section), *dot = strrchr(name, '.');
    uint64_t spelling = dot && dot[1] ? load_uint(dot + 1, 2, true) : 0;
    return rule | min_u64(init_priority(name), UINT32_MAX) << 16 | spelling;
}

static int compare_by_key(SortKey key, const SortEntry *a, const SortEntry *b)
{
    switch (key) {
    case SORT_BY_INIT_PRIORITY:
        return a->priority != b->priority ? compare_u64(a->priority, b->priority) : strcmp(a->name, b->name);
    case SORT_BY_NAME:
        return strcmp(a->name, b->name);
    case SORT_BY_ALIGNMENT:
        return compare_u64(b->section->alignment_log2, a->section->alignment_log2);
    default:
        return 0;
    }
}

static const char *outer_name(const InputFile *file)
{
    return file->archive ? file->archive : file->path;
}

static int compare_entries(const void *first, const void *second, const void *context)
{
    const SortEntry *a = first, *b = second;
    const Rule *rule = context;
    if (rule->source->sort_files && a->file != b->file) {
        int order = strcmp(outer_name(a->file), outer_name(b->file));
        if (!order)
            order = strcmp(a->file->path, b->file->path);
        if (order)
            return (order < 0) == rule->source->reverse_files ? 1 : -1;
    }
    if (rule->order.reverse) {
        a = second;
        b = first;
    }
    int order = compare_by_key(rule->order.first, a, b);
    return order ? order : compare_by_key(rule->order.second, a, b);
}

static int compare_commons(const void *first, const void *second, const void *context)
{
    const InputSection *a = *(InputSection *const *)first, *b = *(InputSection *const *)second;
    const Options *options = context;
    if (a->kind != SECTION_COMMON || b->kind != SECTION_COMMON)
        return compare_u64(a->kind == SECTION_COMMON, b->kind == SECTION_COMMON);
    int order = compare_u64(a->alignment_log2, b->alignment_log2);
    return options->sort_common == SORT_COMMON_ASCENDING ? order : -order;
}

// An FDE must follow its CIE, which may be an earlier file's, and the terminator must follow them all.
static bool must_keep_order(const Link *link, const InputSection *section)
{
    return section->kind == SECTION_EH_FRAME || section == link_synthetic(link, SYNTHETIC_EH_FRAME_END);
}

static void sort_by_script(const Link *link, Arena *arena, Rule *rule)
{
    SortEntry *entries = NEW_ARRAY(arena, SortEntry, rule->listed.count), *entry = entries;
    VEC_EACH (member, &rule->listed) {
        if (must_keep_order(link, *member))
            continue;
        *entry = (SortEntry){*member, link->files[(*member)->file], section_name(link, *member)};
        if (rule->order.first == SORT_BY_INIT_PRIORITY || rule->order.second == SORT_BY_INIT_PRIORITY)
            entry->priority = init_priority(entry->name);
        entry++;
    }
    sort_stable(arena, entries, (size_t)(entry - entries), sizeof *entries, compare_entries, rule);
    VEC_EACH (member, &rule->listed)
        if (!must_keep_order(link, *member))
            *member = entries++->section;
}

static void sort_by_rank(const Link *link, Arena *arena, Rule *rule)
{
    uint32_t count = rule->listed.count;
    uint64_t *keys = NEW_ARRAY(arena, uint64_t, 2 * (size_t)count);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (uint64_t)section_rank(link, rule->listed.items[i]) << 32 | i;
    sort_by_high_half(keys, keys + count, count);
    InputSection **sorted = NEW_ARRAY(arena, InputSection *, count);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = rule->listed.items[(uint32_t)keys[i]];
    rule->listed = (SectionList){sorted, count, count};
}

// Ranks only break the ties of a SORT in the script, but they override --sort-section.
void sort_rule(const Link *link, Arena *arena, Rule *rule)
{
    if (link->options->sort_common != SORT_COMMON_NONE)
        sort_stable(arena, rule->listed.items, rule->listed.count, sizeof *rule->listed.items,
                    compare_commons, link->options);
    bool has_key = rule->source && (rule->order.first != SORT_UNSPECIFIED || rule->source->sort_files);
    bool has_ranks = link->ranking && (rule->is_sorted || !rule->source);
    bool ranks_win = link->options->sort_section != SORT_SECTION_NONE && rule->source && !rule->source->keep;
    if (has_ranks && !ranks_win)
        sort_by_rank(link, arena, rule);
    if (rule->is_sorted && has_key)
        sort_by_script(link, arena, rule);
    if (has_ranks && ranks_win)
        sort_by_rank(link, arena, rule);
    rule->is_sorted |= has_ranks;
}

// ---- Rules, for folding and ordering ----

const char *layout_default_output(const Link *link, uint32_t rule)
{
    const Layout *layout = link->layout;
    bool is_default = rule >= layout->user_rule_count && rule < layout->script_rule_count;
    return is_default ? layout->rules.items[rule].owner->output.name : NULL;
}

uint32_t layout_first_mingled_rule(const Link *link, uint32_t rule)
{
    const Rule *rules = link->layout->rules.items;
    while (layout_default_output(link, rule) && !rules[rule].source->keep && rule &&
           rules[rule - 1].owner == rules[rule].owner)
        rule--;
    return rule;
}

// Orphans are always listed.
void layout_sort_by_rank(Link *link, uint32_t rule)
{
    if (rule < link->layout->script_rule_count)
        link->layout->rules.items[rule].is_sorted = true;
}

void layout_sort_all_by_rank(Link *link)
{
    VEC_EACH (rule, &link->layout->rules)
        rule->is_sorted = true;
}

// ---- SHF_LINK_ORDER ----

// Where the linked section lies: its rule's load address, and then its rank among that rule's members.
typedef struct {
    InputSection *section;
    bool is_linked;
    uint64_t address, rule, rank;
} LinkOrderEntry;

const InputSection *linked_section(const Link *link, const InputSection *section)
{
    if (!(section->flags & SHF_LINK_ORDER))
        return NULL;
    const InputSection *linked = file_section(link->files[section->file], section_header(link, section).link);
    return linked && section_is_live(linked) && linked->rule < link->layout->rules.count ? linked : NULL;
}

static LinkOrderEntry link_order_entry(const Link *link, InputSection *section)
{
    const InputSection *linked = linked_section(link, section);
    if (!linked)
        return (LinkOrderEntry){section};
    const Rule *rule = &link->layout->rules.items[linked->rule];
    const OutputSection *output = &rule->owner->output;
    uint64_t rank = rule->is_sorted ? linked->offset : (uint64_t)linked->file << 32 | linked->index;
    return (LinkOrderEntry){section, true, rule->start - output->address + output->load_address, linked->rule,
                            rank};
}

static int compare_link_order(const void *first, const void *second, const void *context)
{
    (void)context;
    const LinkOrderEntry *a = first, *b = second;
    if (a->is_linked != b->is_linked)
        return compare_u64(a->is_linked, b->is_linked);
    if (a->address != b->address)
        return compare_u64(a->address, b->address);
    return a->rule != b->rule ? compare_u64(a->rule, b->rule) : compare_u64(a->rank, b->rank);
}

bool sort_by_link_order(Link *link)
{
    bool found = false;
    VEC_EACH (rule, &link->layout->rules) {
        uint32_t count = rule->listed.count;
        if (count < 2 || rule->is_open || !(rule->summary.some_flags & SHF_LINK_ORDER))
            continue;
        LinkOrderEntry *entries = NEW_ARRAY(link->arena, LinkOrderEntry, count);
        for (uint32_t i = 0; i < count; i++)
            entries[i] = link_order_entry(link, rule->listed.items[i]);
        sort_stable(link->arena, entries, count, sizeof *entries, compare_link_order, NULL);
        for (uint32_t i = 0; i < count; i++)
            rule->listed.items[i] = entries[i].section;
        measure_rule(rule);
        found = true;
    }
    return found;
}
