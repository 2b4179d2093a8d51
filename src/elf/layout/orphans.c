// Places the sections that no rule matches, as GNU ld does. They join the output section of their own name
// if there is one. Otherwise they get a new one, after the script's sections of the same sort.
#include "elf/layout/plan.h"

enum {
    LOOKS_ALLOCATED = 1 << 0,
    LOOKS_FILLED = 1 << 1,
    LOOKS_READ_ONLY = 1 << 2,
    LOOKS_EXECUTABLE = 1 << 3,
    LOOKS_THREAD_LOCAL = 1 << 4,
    LOOKS_DEBUG = 1 << 5,
    LOOKS_LOADED = LOOKS_ALLOCATED | LOOKS_FILLED,
    LOOKS_ALL = LOOKS_DEBUG - 1,
};

typedef enum {
    CLASS_NOTE,
    CLASS_RELOCATIONS,
    CLASS_CODE,
    CLASS_CONSTANTS,
    CLASS_THREAD_DATA,
    CLASS_THREAD_ZEROS,
    CLASS_DATA,
    CLASS_ZEROS,
    CLASS_LARGE_ZEROS,
    CLASS_LARGE_CONSTANTS,
    CLASS_LARGE_DATA,
    CLASS_UNLOADED,
    CLASS_LAST,
    CLASS_COUNT,
} OrphanClass;

typedef struct {
    char leader[12];     // the section that the class follows, if the script has it
    uint8_t likeness;    // otherwise, the looks that it must share with the section that it follows
    uint8_t usual_looks; // of the leader
} ClassTraits;

static const ClassTraits class_traits[CLASS_COUNT] = {
    [CLASS_NOTE] = {".interp", LOOKS_LOADED | LOOKS_READ_ONLY, LOOKS_LOADED | LOOKS_READ_ONLY},
    [CLASS_RELOCATIONS] = {"", LOOKS_LOADED | LOOKS_READ_ONLY},
    [CLASS_CODE] = {".text", LOOKS_LOADED | LOOKS_EXECUTABLE | LOOKS_THREAD_LOCAL,
                    LOOKS_LOADED | LOOKS_READ_ONLY | LOOKS_EXECUTABLE},
    [CLASS_CONSTANTS] = {".rodata", LOOKS_LOADED | LOOKS_READ_ONLY, LOOKS_LOADED | LOOKS_READ_ONLY},
    [CLASS_THREAD_DATA] = {".tdata"},
    [CLASS_THREAD_ZEROS] = {".tbss"},
    [CLASS_DATA] = {".data", LOOKS_LOADED | LOOKS_THREAD_LOCAL, LOOKS_LOADED},
    [CLASS_ZEROS] = {".bss", LOOKS_ALLOCATED, LOOKS_ALLOCATED},
    [CLASS_LARGE_ZEROS] = {".lbss", LOOKS_ALLOCATED},
    [CLASS_LARGE_CONSTANTS] = {".lrodata", LOOKS_LOADED | LOOKS_READ_ONLY},
    [CLASS_LARGE_DATA] = {".ldata", LOOKS_LOADED | LOOKS_THREAD_LOCAL},
    [CLASS_UNLOADED] = {".comment", LOOKS_DEBUG},
};

static const SectionDescription plain_description;

static unsigned looks_of(const PlannedSection *section)
{
    const OutputSection *output = &section->output;
    if (!section->summary.count && !section->has_data)
        return 0;
    // -N makes code writable, but orphans are placed as if it did not.
    bool is_writable = output->flags & SHF_WRITE &&
                       (!(output->flags & SHF_EXECINSTR) || section->summary.some_flags & SHF_WRITE);
    return (is_allocated(section) ? LOOKS_ALLOCATED : 0U) | (has_contents(section) ? LOOKS_FILLED : 0U) |
           (is_writable ? 0U : LOOKS_READ_ONLY) | (output->flags & SHF_EXECINSTR ? LOOKS_EXECUTABLE : 0U) |
           (output->flags & SHF_TLS ? LOOKS_THREAD_LOCAL : 0U) |
           (!is_allocated(section) && starts_with(output->name, ".debug") ? LOOKS_DEBUG : 0U);
}

// GNU ld places orphans one by one, so a section that only a later one fills is still blank.
static bool is_blank_so_far(const PlannedSection *section, const PlannedSection *orphan)
{
    return !looks_of(section) || (orphan->is_orphan && section->first_orphan > orphan->first_orphan);
}

static unsigned usual_looks(const PlannedSection *section)
{
    for (size_t i = 0; i < CLASS_COUNT && !section->is_orphan; i++)
        if (same_text(class_traits[i].leader, section->output.name))
            return class_traits[i].usual_looks;
    return 0;
}

// The sections that lead classes count even while they are blank, unless they hold other commands.
static unsigned looks_of_blank(const PlannedSection *section)
{
    for (const Step *step = section->steps.first; step; step = step->next)
        if (step->kind != STEP_RULE)
            return 0;
    return usual_looks(section);
}

// That of its members, even under NOLOAD. Without members, only a well-known name gives it one.
static uint32_t input_type(const PlannedSection *section)
{
    if (section->summary.count)
        return section->summary.type;
    unsigned looks = usual_looks(section);
    return !looks ? SHT_NULL : looks & LOOKS_FILLED ? SHT_PROGBITS : SHT_NOBITS;
}

static OrphanClass class_of(const Link *link, const PlannedSection *section)
{
    const OutputSection *output = &section->output;
    unsigned looks = looks_of(section);
    // A section with an address of its own must not take others with it.
    if (section->given_address.given || (looks & LOOKS_DEBUG))
        return CLASS_LAST;
    if (!(looks & LOOKS_ALLOCATED))
        return CLASS_UNLOADED;
    if (output->type == SHT_NOTE)
        return CLASS_NOTE;
    if (looks & LOOKS_THREAD_LOCAL)
        return looks & LOOKS_FILLED ? CLASS_THREAD_DATA : CLASS_THREAD_ZEROS;
    bool is_large = link->target->machine == EM_X86_64 && (output->flags & SHF_X86_64_LARGE);
    if (!(looks & LOOKS_FILLED))
        return is_large ? CLASS_LARGE_ZEROS : CLASS_ZEROS;
    if (!(looks & LOOKS_READ_ONLY))
        return is_large ? CLASS_LARGE_DATA : CLASS_DATA;
    if (output->type == SHT_REL || output->type == SHT_RELA)
        return CLASS_RELOCATIONS;
    if (looks & LOOKS_EXECUTABLE)
        return CLASS_CODE;
    return is_large ? CLASS_LARGE_CONSTANTS : CLASS_CONSTANTS;
}

static bool can_lead(const Step *step)
{
    if (step->kind != STEP_SECTION)
        return false;
    const PlannedSection *section = step->section;
    return !section->is_disabled && !section->description->discard &&
           !(section->is_orphan && section->given_address.given);
}

// The last section that shares these looks with the orphan and, if asked, its type.
static PlannedSection *last_alike(const Layout *layout, const PlannedSection *orphan, unsigned likeness,
                                  bool same_type)
{
    PlannedSection *found = NULL;
    unsigned wanted = looks_of(orphan);
    for (const Step *step = layout->plan.first; step; step = step->next) {
        if (!can_lead(step))
            continue;
        PlannedSection *section = step->section;
        bool is_blank = is_blank_so_far(section, orphan);
        unsigned looks = is_blank ? looks_of_blank(section) : looks_of(section);
        bool has_type =
            is_blank ? looks && orphan->output.type != SHT_NOTE : input_type(section) == orphan->output.type;
        if (!((looks ^ wanted) & likeness) && (has_type || !same_type))
            found = section;
    }
    return found;
}

// Thread-local sections must stay together, with the zero-filled ones last.
static PlannedSection *thread_local_leader(const Layout *layout, const PlannedSection *orphan)
{
    PlannedSection *found = NULL;
    for (const Step *step = layout->plan.first; step; step = step->next) {
        unsigned looks = can_lead(step) ? looks_of(step->section) : 0;
        if (looks & LOOKS_THREAD_LOCAL) {
            if (has_contents(orphan) && !(looks & LOOKS_FILLED))
                break;
            found = step->section;
        } else if (looks && found && is_thread_local(found)) {
            break;
        } else if ((looks & LOOKS_LOADED) == LOOKS_LOADED) {
            found = step->section;
        }
    }
    return found;
}

static PlannedSection *find_leader(const Layout *layout, const PlannedSection *orphan, OrphanClass class)
{
    const ClassTraits *traits = &class_traits[class];
    PlannedSection *leader = class == CLASS_NOTE ? last_alike(layout, orphan, LOOKS_LOADED, true) : NULL;
    if (!leader)
        leader = find_planned_section(layout, traits->leader);
    if (leader && leader->step && can_lead(leader->step))
        return leader;
    if (is_thread_local(orphan))
        return thread_local_leader(layout, orphan);
    for (int same_type = 1; same_type >= 0; same_type--) {
        leader = last_alike(layout, orphan, LOOKS_ALL, same_type);
        if (!leader)
            leader = last_alike(layout, orphan, traits->likeness, same_type);
        if (leader)
            return leader;
    }
    return NULL;
}

static void insert_orphan(Link *link, PlannedSection *orphan, PlannedSection **last_of_class)
{
    Layout *layout = link->layout;
    OrphanClass class = class_of(link, orphan);
    PlannedSection *leader = last_of_class[class];
    Step *previous = layout->plan.last;
    if (class != CLASS_LAST && leader) {
        previous = leader->step;
    } else if (class != CLASS_LAST) {
        leader = find_leader(layout, orphan, class);
        while (leader && leader->overlay && !leader->ends_overlay) {
            const Step *step = leader->step->next;
            while (step->kind != STEP_SECTION)
                step = step->next;
            leader = step->section;
        }
        if (leader || class != CLASS_UNLOADED)
            previous = step_to_follow(layout, leader ? leader->step : NULL);
    }
    if (leader && is_allocated(orphan) && orphan->is_orphan) {
        orphan->named_region = leader->named_region;
        orphan->load_region = leader->load_region;
        orphan->segments = leader->segments;
    }
    StepList steps = {0};
    orphan->step = append_step(link->arena, &steps, STEP_SECTION);
    orphan->step->section = orphan;
    splice_steps(layout, previous, steps);
    if (class != CLASS_LAST)
        last_of_class[class] = orphan;
}

static const char *output_name(const Link *link, const InputSection *section)
{
    const char *name = section_name(link, section);
    if (section->kind != SECTION_COMMON)
        return name;
    if (section->flags & SHF_TLS)
        return ".tbss";
    return same_text(name, "COMMON") ? ".bss" : ".lbss";
}

static PlannedSection *find_home(Link *link, const char *name, const InputSection *orphan)
{
    bool is_alone = orphan_stands_alone(link, orphan, name);
    for (PlannedSection *section = is_alone ? NULL : find_planned_section(link->layout, name); section;
         section = section->namesake) {
        bool differs = (section->summary.some_flags ^ orphan->flags) & (SHF_ALLOC | SHF_TLS);
        if (!section->is_disabled && !section->description->discard && !(section->summary.count && differs))
            return section;
    }
    PlannedSection *section = new_planned_section(link, name, &plain_description);
    section->is_orphan = true;
    return section;
}

uint32_t orphan_rule(Link *link, PlannedSection *home)
{
    const Step *last = home->steps.last;
    bool has_rule = last && last->kind == STEP_RULE && last->rule >= link->layout->script_rule_count;
    return has_rule ? last->rule : add_rule(link, home, NULL);
}

void report_orphan(Link *link, const InputSection *orphan, const char *output)
{
    OrphanHandling handling = link->options->orphan_handling;
    if ((handling != ORPHANS_WARN && handling != ORPHANS_ERROR) || orphan->file == link->internal->id)
        return;
    const char *file = file_display_name(link->arena, link->files[orphan->file]);
    const char *name = section_name(link, orphan);
    uint64_t order = DIAG_ORDER(orphan->file, orphan->index);
    if (handling == ORPHANS_ERROR)
        diag_error(link->worker, order, "%s: unplaced orphan section '%s'", file, name);
    else
        diag_warning(link->worker, order, "%s: orphan section '%s' is placed in section '%s'", file, name,
                     output);
}

static void adopt(Link *link, InputSection *orphan, uint32_t number)
{
    Layout *layout = link->layout;
    const char *name = output_name(link, orphan);
    PlannedSection *home = find_home(link, name, orphan);
    if (!home->summary.count && !home->has_data)
        home->first_orphan = number;
    orphan->rule = orphan_rule(link, home);
    Rule *rule = &layout->rules.items[orphan->rule];
    VEC_PUSH(link->arena, &rule->listed, orphan);
    Summary own = {0};
    summary_add(link, &own, orphan);
    summary_join(&rule->summary, &own);
    summary_join(&home->summary, &own);
    report_orphan(link, orphan, name);
}

void place_orphans(Link *link, SectionList orphans)
{
    Layout *layout = link->layout;
    for (uint32_t i = 0; i < orphans.count; i++)
        adopt(link, orphans.items[i], i + 1);
    VEC_EACH (section, &layout->sections)
        set_attributes(link, *section);
    // Sections of OVERWRITE_SECTIONS that replace nothing are placed like orphans.
    PlannedSection *last_of_class[CLASS_COUNT] = {0};
    VEC_EACH (section, &layout->sections)
        if (!(*section)->step)
            insert_orphan(link, *section, last_of_class);

    list_planned_sections(layout);
}
