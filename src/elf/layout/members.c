// Brings input sections to their rules, in two parallel sweeps over runs of files.
//
// The first sweep only measures: for each run and rule, a count and an Extent. The second, once
// addresses are final, gives each section its offset and its place among the members. Sections that do
// not stay in input order (sorted ones and orphans) are listed in the first sweep instead.
#include "elf/layout/plan.h"

#include "base/pool.h"
#include "elf/optimize/fold.h"

#define RUNS_PER_WORKER 8
#define MIN_SECTIONS_PER_RUN 2048
// Bounds runs * rules for scripts that list thousands of functions.
#define MAX_SHARES ((uint64_t)1 << 18)
#define RULES_PER_TASK 256

// One run's unlisted members of one rule.
typedef struct {
    Summary summary;
    Extent extent;
} Share;

// Where one run puts the next member of one rule.
typedef struct {
    uint64_t address, output_address;
    InputSection **member;
    uint32_t output;
} Cursor;

struct FileRun {
    uint32_t first_file, end_file; // in Link.objects
    Share *shares;                 // by rule
    Cursor *cursors;
    SectionList listed;
};

static uint32_t join_types(uint32_t a, uint32_t b)
{
    if (a == b || b == SHT_NOBITS)
        return a;
    return a == SHT_NOBITS ? b : SHT_PROGBITS;
}

ALWAYS_INLINE void join_summaries(Summary *summary, const Summary *other)
{
    if (UNLIKELY(!summary->count)) {
        *summary = *other;
        return;
    }
    summary->count += other->count;
    summary->some_flags |= other->some_flags;
    summary->missing_flags |= other->missing_flags;
    summary->type = join_types(summary->type, other->type);
    summary->has_synthetic |= other->has_synthetic;
    if (summary->entry_size != other->entry_size)
        summary->entry_size = 0;
    if (summary->alignment_log2 < other->alignment_log2)
        summary->alignment_log2 = other->alignment_log2;
}

ALWAYS_INLINE void add_to_summary(const Link *link, Summary *summary, const InputSection *section)
{
    bool is_zeros = section->kind == SECTION_NOBITS || section->kind == SECTION_COMMON;
    Summary own = {.some_flags = section->flags,
                   .count = 1,
                   .type = is_zeros ? SHT_NOBITS : SHT_PROGBITS,
                   .alignment_log2 = section->alignment_log2,
                   .has_synthetic = section->kind == SECTION_SYNTHETIC};
    if ((section->traits & TRAIT_UNUSUAL_HEADER) || own.has_synthetic) {
        ElfSection header = section_header(link, section);
        own.some_flags = header.flags;
        own.type = header.type;
        own.entry_size = header.entry_size;
    }
    own.missing_flags = ~own.some_flags;
    join_summaries(summary, &own);
}

void summary_add(const Link *link, Summary *summary, const InputSection *section)
{
    add_to_summary(link, summary, section);
}

void summary_join(Summary *summary, const Summary *other)
{
    if (other->count)
        join_summaries(summary, other);
}

ALWAYS_INLINE bool is_listed(const Link *link, const InputSection *section)
{
    const Layout *layout = link->layout;
    return section->rule >= layout->script_rule_count || layout->rules.items[section->rule].is_sorted ||
           (section->flags & SHF_LINK_ORDER) ||
           (section->kind == SECTION_COMMON && link->options->sort_common != SORT_COMMON_NONE);
}

// ---- Measuring ----

static void divide_into_runs(Link *link)
{
    Layout *layout = link->layout;
    uint64_t total = 0;
    VEC_EACH (file, &link->objects)
        total += (*file)->section_count;
    uint32_t workers = link->worker->runtime->worker_count;
    uint64_t wanted = min_u64(workers > 1 ? workers * RUNS_PER_WORKER : 1, total / MIN_SECTIONS_PER_RUN);
    wanted = max_u64(min_u64(wanted, MAX_SHARES / (layout->script_rule_count + 1)), 1);
    layout->runs = NEW_ARRAY(link->arena, FileRun, wanted);
    uint64_t covered = 0;
    for (uint32_t next = 0; next < link->objects.count;) {
        FileRun *run = &layout->runs[layout->run_count++];
        bool is_last = layout->run_count == wanted;
        run->first_file = next;
        do
            covered += link->objects.items[next++]->section_count;
        while (next < link->objects.count && (is_last || covered * wanted < total * layout->run_count));
        run->end_file = next;
    }
}

static void measure_run(void *context, Worker *worker, uint32_t index)
{
    const Link *link = context;
    const Layout *layout = link->layout;
    FileRun *run = &layout->runs[index];
    Share *shares = NEW_ARRAY(&worker->arena, Share, layout->script_rule_count);
    SectionList listed = {0};
    for (uint32_t i = run->first_file; i < run->end_file; i++) {
        const InputFile *file = link->objects.items[i];
        for (InputSection *section = file->sections, *end = section + file->section_count; section != end;
             section++) {
            if (!section_is_live(section))
                continue;
            if (UNLIKELY(is_listed(link, section))) {
                if (section->rule != RULE_DISCARD)
                    VEC_PUSH(&worker->arena, &listed, section);
                continue;
            }
            Share *share = &shares[section->rule];
            add_to_summary(link, &share->summary, section);
            extent_add(&share->extent, member_alignment_log2(&layout->rules.items[section->rule], section),
                       section->size);
        }
    }
    run->shares = shares;
    run->listed = listed;
}

SectionList gather_members(Link *link)
{
    Layout *layout = link->layout;
    SectionList orphans = {0};
    divide_into_runs(link);
    parallel_for(link->worker, "measure sections", layout->run_count, measure_run, link);
    for (const FileRun *run = layout->runs; run < layout->runs + layout->run_count; run++) {
        for (uint32_t i = 0; i < layout->script_rule_count; i++) {
            Rule *rule = &layout->rules.items[i];
            summary_join(&rule->summary, &run->shares[i].summary);
            extent_join(&rule->unlisted_extent, run->shares[i].extent);
            rule->unlisted_count += run->shares[i].summary.count;
        }
        VEC_EACH (entry, &run->listed) {
            if ((*entry)->rule == RULE_ORPHAN) {
                VEC_PUSH(link->arena, &orphans, *entry);
                continue;
            }
            Rule *rule = &layout->rules.items[(*entry)->rule];
            VEC_PUSH(link->arena, &rule->listed, *entry);
            summary_add(link, &rule->summary, *entry);
        }
    }
    VEC_EACH (rule, &layout->rules)
        summary_join(&rule->owner->summary, &rule->summary);
    return orphans;
}

void measure_rule(Rule *rule)
{
    rule->extent = rule->unlisted_extent;
    for (uint32_t i = 0; i < rule->listed.count; i++) {
        InputSection *member = rule->listed.items[i];
        extent_add(&rule->extent, member_alignment_log2(rule, member), member->size);
        member->offset = i; // its rank, for sort_by_link_order(), until it is placed
    }
}

// The script's rules may be long, so each is a task. Orphans' may be many.
static uint32_t rule_task_count(const Layout *layout)
{
    uint32_t orphan_rules = layout->rules.count - layout->script_rule_count;
    return layout->script_rule_count + (orphan_rules + RULES_PER_TASK - 1) / RULES_PER_TASK;
}

static Rule *rules_of_task(const Layout *layout, uint32_t task, Rule **end)
{
    uint32_t first = task, count = 1;
    if (task >= layout->script_rule_count) {
        first = layout->script_rule_count + (task - layout->script_rule_count) * RULES_PER_TASK;
        count = (uint32_t)min_u64(RULES_PER_TASK, layout->rules.count - first);
    }
    *end = layout->rules.items + first + count;
    return layout->rules.items + first;
}

static void sort_and_measure(void *context, Worker *worker, uint32_t task)
{
    const Link *link = context;
    Rule *end;
    for (Rule *rule = rules_of_task(link->layout, task, &end); rule < end; rule++) {
        if (rule->listed.count > 1)
            sort_rule(link, &worker->arena, rule);
        measure_rule(rule);
    }
}

void measure_rules(Link *link)
{
    parallel_for(link->worker, "sort sections", rule_task_count(link->layout), sort_and_measure, link);
}

static Extent extent_before_unlisted(const Link *link, const Rule *rule, const InputSection *wanted)
{
    Extent extent = {0};
    const FileRun *run = link->layout->runs;
    for (; link->objects.items[run->end_file - 1]->id < wanted->file && run->end_file < link->objects.count;
         run++)
        extent_join(&extent, run->shares[wanted->rule].extent);
    for (uint32_t i = run->first_file; i < link->objects.count; i++) {
        const InputFile *file = link->objects.items[i];
        for (uint32_t j = 0; j < file->section_count; j++) {
            const InputSection *section = &file->sections[j];
            if (section == wanted)
                return extent;
            if (section->rule == wanted->rule && section_is_live(section) && !is_listed(link, section))
                extent_add(&extent, member_alignment_log2(rule, section), section->size);
        }
    }
    return extent;
}

Extent extent_before(const Link *link, const InputSection *section)
{
    const Rule *rule = &link->layout->rules.items[section->rule];
    Extent extent = rule->unlisted_extent;
    if (is_listed(link, section)) {
        for (InputSection *const *member = rule->listed.items; *member != section; member++)
            extent_add(&extent, member_alignment_log2(rule, *member), (*member)->size);
    } else {
        extent = extent_before_unlisted(link, rule, section);
    }
    extent_add(&extent, member_alignment_log2(rule, section), 0);
    return extent;
}

// ---- Placing ----

static Cursor first_cursor(const Rule *rule)
{
    const PlannedSection *home = rule->owner;
    if (!home->is_kept)
        home = section_near(home, home->output.address);
    return (Cursor){rule->start, home ? home->output.address : 0, rule->members,
                    home ? home->output.index : 0};
}

ALWAYS_INLINE void place_member(const Rule *rule, Cursor *cursor, InputSection *section)
{
    uint64_t address = align_up(cursor->address, alignment_from_log2(member_alignment_log2(rule, section)));
    section->offset = address - cursor->output_address;
    section->output = cursor->output;
    cursor->address = address + section->size;
    if (LIKELY(cursor->member))
        *cursor->member++ = section;
}

static void skip_members(Cursor *cursor, Extent extent, uint32_t count)
{
    cursor->address = extent_end(extent, cursor->address);
    if (cursor->member)
        cursor->member += count;
}

static void place_run(const Link *link, const FileRun *run)
{
    const Rule *rules = link->layout->rules.items;
    for (uint32_t i = run->first_file; i < run->end_file; i++) {
        const InputFile *file = link->objects.items[i];
        for (InputSection *section = file->sections, *end = section + file->section_count; section != end;
             section++)
            if (section_is_live(section) && !is_listed(link, section))
                place_member(&rules[section->rule], &run->cursors[section->rule], section);
    }
}

static void place_task(void *context, Worker *worker, uint32_t task)
{
    (void)worker;
    const Link *link = context;
    const Layout *layout = link->layout;
    if (task < layout->run_count) {
        place_run(link, &layout->runs[task]);
        return;
    }
    Rule *end;
    for (const Rule *rule = rules_of_task(layout, task - layout->run_count, &end); rule < end; rule++) {
        if (!rule->listed.count)
            continue;
        Cursor cursor = first_cursor(rule);
        skip_members(&cursor, rule->unlisted_extent, rule->unlisted_count);
        VEC_EACH (member, &rule->listed)
            place_member(rule, &cursor, *member);
    }
}

// Makes the section's array of members, enters its data commands and gives each rule its part.
static void allot_members(Link *link, PlannedSection *section)
{
    Rule *rules = link->layout->rules.items;
    uint32_t count = section->summary.count;
    for (const Step *step = section->steps.first; step; step = step->next)
        count += step->kind == STEP_DATA;
    InputSection **next = NEW_ARRAY(link->arena, InputSection *, count);
    section->output.members = (SectionList){next, count, count};
    for (const Step *step = section->steps.first; step; step = step->next) {
        if (step->kind == STEP_RULE) {
            rules[step->rule].members = next;
            next += rules[step->rule].summary.count;
        } else if (step->kind == STEP_DATA) {
            InputSection *data = *next++ = step->data;
            data->file = link->internal->id;
            data->output = section->output.index;
            data->flags = (uint16_t)(section->output.flags & (SHF_ALLOC | SHF_WRITE));
            data->rule = RULE_ORPHAN;
            data->state = SECTION_LIVE;
        }
    }
}

void place_members(Link *link)
{
    Layout *layout = link->layout;
    VEC_EACH (section, &layout->sections)
        if ((*section)->is_kept)
            allot_members(link, *section);
    FileRun *runs = layout->runs, *end = runs + layout->run_count;
    for (FileRun *run = runs; run < end; run++)
        run->cursors = arena_alloc_array(link->arena, layout->script_rule_count, sizeof(Cursor), 64);
    for (uint32_t i = 0; i < layout->script_rule_count; i++) {
        if (!layout->rules.items[i].unlisted_count)
            continue;
        Cursor cursor = first_cursor(&layout->rules.items[i]);
        for (FileRun *run = runs; run < end; run++) {
            run->cursors[i] = cursor;
            skip_members(&cursor, run->shares[i].extent, run->shares[i].summary.count);
        }
    }
    parallel_for(link->worker, "place sections", layout->run_count + rule_task_count(layout), place_task,
                 link);
    place_folded_sections(link);
}
