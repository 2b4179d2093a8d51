// Finds the rule that an input section matches.
//
// The patterns hang in a radix tree by their literal prefixes, so a name is read only as far as some
// pattern agrees with it: for ".text._ZN...", seven bytes. The lowest-numbered rule that matches wins.
#include "elf/layout/plan.h"

// A node with more children than this gets a table of them.
#define MAX_LISTED_CHILDREN 4

typedef struct Candidate Candidate;

struct Candidate {
    const SectionPattern *pattern;
    Candidate *next;
    uint32_t rule;
    bool keep;
    bool is_conditional; // the name's prefix is not enough to decide
};

struct PatternNode {
    const char *label;
    uint32_t label_size;
    uint8_t first_byte;
    PatternNode *child, *sibling;
    PatternNode **table;     // by first byte
    Candidate *exact, *open; // for names that end here, and for all that get here
};

static PatternNode *find_child(const PatternNode *node, uint8_t byte)
{
    if (node->table)
        return node->table[byte];
    PatternNode *child = node->child;
    while (child && child->first_byte != byte)
        child = child->sibling;
    return child;
}

static void set_label(PatternNode *node, const char *label, uint32_t size)
{
    node->label = label;
    node->label_size = size;
    node->first_byte = (uint8_t)label[0];
}

static void add_child(Arena *arena, PatternNode *node, PatternNode *child)
{
    child->sibling = node->child;
    node->child = child;
    uint32_t count = 0;
    for (const PatternNode *other = child; other && !node->table; other = other->sibling)
        count++;
    if (count > MAX_LISTED_CHILDREN) {
        node->table = NEW_ARRAY(arena, PatternNode *, UINT8_MAX + 1);
        for (PatternNode *other = child->sibling; other; other = other->sibling)
            node->table[other->first_byte] = other;
    }
    if (node->table)
        node->table[child->first_byte] = child;
}

// Leaves the node with the first `size` bytes of its label, and hands all else to a new child.
static void split_node(Arena *arena, PatternNode *node, uint32_t size)
{
    PatternNode *rest = NEW(arena, PatternNode);
    *rest = *node;
    rest->sibling = NULL;
    set_label(rest, node->label + size, node->label_size - size);
    *node = (PatternNode){node->label, size, node->first_byte, .child = rest, .sibling = node->sibling};
}

static PatternNode *node_for(Arena *arena, PatternNode *node, const char *text, uint32_t size)
{
    while (size) {
        PatternNode *child = find_child(node, (uint8_t)text[0]);
        if (!child) {
            child = NEW(arena, PatternNode);
            set_label(child, text, size);
            add_child(arena, node, child);
            return child;
        }
        uint32_t shared = 1;
        while (shared < size && shared < child->label_size && text[shared] == child->label[shared])
            shared++;
        if (shared < child->label_size)
            split_node(arena, child, shared);
        node = child;
        text += shared;
        size -= shared;
    }
    return node;
}

void add_pattern(Link *link, uint32_t rule_index, const SectionPattern *pattern)
{
    Layout *layout = link->layout;
    const Glob *glob = &pattern->name;
    if (memchr(glob->literal, 0, glob->literal_size))
        return;
    const Rule *rule = &layout->rules.items[rule_index];
    const InputRule *source = rule->source;
    const SectionDescription *description = rule->owner->description;
    PatternNode *node = node_for(link->arena, layout->patterns, glob->literal, glob->literal_size);
    Candidate **list = glob->kind == GLOB_EXACT ? &node->exact : &node->open;
    Candidate *candidate = NEW(link->arena, Candidate);
    *candidate = (Candidate){pattern, *list, rule_index, source->keep};
    candidate->is_conditional = glob->kind == GLOB_GENERAL || pattern->excluded.count ||
                                source->file.kind != FILE_PATTERN_ANY || source->excluded.count ||
                                source->required_flags || source->forbidden_flags ||
                                description->constraint != CONSTRAINT_NONE || link->options->spill_sections;
    *list = candidate;
}

void start_patterns(Link *link)
{
    link->layout->patterns = NEW(link->arena, PatternNode);
}

// ---- Matching ----

typedef struct {
    const Layout *layout;
    const InputFile *file; // null to heed only the patterns that hold for every file
    const char *name;
    uint64_t flags;
    uint32_t rule;
    bool keep;
    uint32_t first_rule; // earlier ones do not count; only conditional candidates heed this
} Match;

static bool glob_matches_text(const Glob *glob, const char *text)
{
    return text && glob_match(glob, text, strlen(text));
}

static bool file_matches(const FilePattern *pattern, const InputFile *file, bool is_exclusion)
{
    switch (pattern->kind) {
    case FILE_PATTERN_ANY:
        return true;
    case FILE_PATTERN_MEMBER:
        return glob_matches_text(&pattern->archive, file->archive) &&
               glob_matches_text(&pattern->file, file->path);
    case FILE_PATTERN_NO_MEMBER:
        return !file->archive && glob_matches_text(&pattern->file, file->path);
    case FILE_PATTERN_NAME:
        break;
    }
    // An archive's name stands for its members where it is spelt out, and in EXCLUDE_FILE.
    bool may_name_archive = is_exclusion || pattern->file.kind == GLOB_EXACT;
    return glob_matches_text(&pattern->file, file->path) ||
           (may_name_archive && glob_matches_text(&pattern->file, file->archive));
}

static bool is_excluded(const FilePatternList *excluded, const InputFile *file)
{
    VEC_EACH (pattern, excluded)
        if (file_matches(pattern, file, true))
            return true;
    return false;
}

bool layout_pattern_takes_file(const InputRule *rule, const SectionPattern *pattern, const InputFile *file)
{
    return file_matches(&rule->file, file, false) && !is_excluded(&rule->excluded, file) &&
           !is_excluded(&pattern->excluded, file);
}

static bool meets_conditions(const Match *match, const Candidate *candidate)
{
    const Rule *rule = &match->layout->rules.items[candidate->rule];
    const InputRule *source = rule->source;
    const SectionPattern *pattern = candidate->pattern;
    return match->file && candidate->rule >= match->first_rule && !rule->owner->is_disabled &&
           (match->flags & source->required_flags) == source->required_flags &&
           !(match->flags & source->forbidden_flags) && file_matches(&source->file, match->file, false) &&
           (pattern->name.kind != GLOB_GENERAL || glob_matches_text(&pattern->name, match->name)) &&
           !is_excluded(&source->excluded, match->file) && !is_excluded(&pattern->excluded, match->file);
}

// KEEP holds even for a section that an earlier rule places.
ALWAYS_INLINE void try_candidates(Match *match, const Candidate *candidate)
{
    for (; candidate; candidate = candidate->next) {
        if (candidate->rule >= match->rule && (match->keep || !candidate->keep))
            continue;
        if (candidate->is_conditional && !meets_conditions(match, candidate))
            continue;
        if (candidate->rule < match->rule)
            match->rule = candidate->rule;
        match->keep |= candidate->keep;
    }
}

ALWAYS_INLINE void find_rule(Match *match)
{
    const char *rest = match->name;
    for (const PatternNode *node = match->layout->patterns;;) {
        try_candidates(match, node->open);
        if (!*rest) {
            try_candidates(match, node->exact);
            return;
        }
        node = find_child(node, (uint8_t)*rest);
        if (!node)
            return;
        // No label holds a NUL, so this stops at the name's end.
        for (uint32_t i = 1; i < node->label_size; i++)
            if (rest[i] != node->label[i])
                return;
        rest += node->label_size;
    }
}

void layout_match(const Link *link, const InputFile *file, const char *name, uint64_t flags,
                  InputSection *section)
{
    Match match = {link->layout, file, name, flags, RULE_ORPHAN};
    find_rule(&match);
    if (UNLIKELY(link->layout->has_overrides)) {
        bool discards = match.rule != RULE_ORPHAN && link->layout->rules.items[match.rule].discards;
        section->rule = overridden_rule(link, file, section, name, discards ? RULE_DISCARD : match.rule);
        section->traits |= match.keep && section->rule != RULE_DISCARD ? TRAIT_KEEP : 0;
        if (section->rule != match.rule)
            return;
    }
    if (UNLIKELY(match.rule == RULE_ORPHAN)) {
        bool discard = link->options->orphan_handling == ORPHANS_DISCARD && file->kind != FILE_INTERNAL;
        section->rule = discard ? RULE_DISCARD : RULE_ORPHAN;
        return;
    }
    Rule *rule = &link->layout->rules.items[match.rule];
    if (UNLIKELY(rule->discards)) {
        section->rule = RULE_DISCARD;
        return;
    }
    section->rule = match.rule;
    if (match.keep)
        section->traits |= TRAIT_KEEP;
    // Written once each, so that the line stays shared among the threads.
    if (UNLIKELY(!atomic_load_explicit(&rule->witness, memory_order_relaxed)))
        atomic_store_explicit(&rule->witness, file, memory_order_relaxed);
    if ((flags & SHF_WRITE) && !atomic_load_explicit(&rule->matched_writable, memory_order_relaxed))
        atomic_store_explicit(&rule->matched_writable, true, memory_order_relaxed);
}

uint32_t next_matching_rule(const Link *link, const InputSection *section, uint32_t rule)
{
    Match match = {link->layout,
                   link->files[section->file],
                   section_name(link, section),
                   section_header(link, section).flags,
                   RULE_ORPHAN,
                   .first_rule = rule + 1};
    find_rule(&match);
    return match.rule;
}

// ---- Questions about what has matched ----

static PlannedSection *section_owner(const Layout *layout, const InputSection *section)
{
    return section->rule < layout->rules.count ? layout->rules.items[section->rule].owner : NULL;
}

static void match_again(Link *link, const InputFile *file, const PlannedSection *owner)
{
    for (uint32_t i = 0; i < file->section_count; i++) {
        InputSection *section = &file->sections[i];
        if (section_owner(link->layout, section) != owner)
            continue;
        layout_match(link, file, section_name(link, section), section_header(link, section).flags, section);
        if (section->rule == RULE_DISCARD)
            section->state = SECTION_DISCARDED;
    }
}

void apply_constraints(Link *link)
{
    Layout *layout = link->layout;
    VEC_EACH (entry, &layout->sections) {
        PlannedSection *section = *entry;
        Constraint constraint = section->description->constraint;
        if (constraint == CONSTRAINT_NONE)
            continue;
        bool has_members = false, is_writable = false;
        for (const Step *step = section->steps.first; step; step = step->next) {
            if (step->kind != STEP_RULE)
                continue;
            has_members |= layout->rules.items[step->rule].witness != NULL;
            is_writable |= layout->rules.items[step->rule].matched_writable;
        }
        section->is_disabled = constraint != (is_writable ? CONSTRAINT_ONLY_IF_RW : CONSTRAINT_ONLY_IF_RO);
        if (section->is_disabled && has_members)
            VEC_EACH (file, &link->objects)
                match_again(link, *file, section);
    }
}

const char *layout_output_name(const Link *link, const InputSection *section)
{
    const PlannedSection *owner = section_owner(link->layout, section);
    return owner ? owner->output.name : section_name(link, section);
}

bool layout_may_define(const Link *link, const char *name)
{
    return name_map_get(&link->layout->symbols_by_name, name, strlen(name)) != NULL;
}

bool layout_has_matched(const Link *link, const char *name)
{
    const PlannedSection *section = find_planned_section(link->layout, name);
    for (const Step *step = section ? section->steps.first : NULL; step; step = step->next)
        if (step->kind == STEP_RULE && link->layout->rules.items[step->rule].witness)
            return true;
    return false;
}

static bool file_sends_section_to(const Link *link, const InputFile *file, const char *name)
{
    for (uint32_t i = 0; i < file->section_count; i++) {
        const InputSection *section = &file->sections[i];
        if (!section_is_live(section) || section->rule == RULE_DISCARD)
            continue;
        if (same_text(layout_output_name(link, section), name))
            return true;
    }
    return false;
}

bool layout_will_have_section(const Link *link, const char *name)
{
    const Layout *layout = link->layout;
    Match match = {layout, NULL, name, 0, RULE_ORPHAN};
    find_rule(&match);
    bool must_search = match.rule == RULE_ORPHAN;
    for (const PlannedSection *section = find_planned_section(layout, name); section;
         section = section->namesake) {
        for (const Step *step = section->steps.first; step; step = step->next) {
            const InputFile *witness =
                step->kind == STEP_RULE ? layout->rules.items[step->rule].witness : NULL;
            if (witness && file_sends_section_to(link, witness, name))
                return true;
            must_search |= witness != NULL;
        }
    }
    if (must_search)
        VEC_EACH (file, &link->objects)
            if (file_sends_section_to(link, *file, name))
                return true;
    return false;
}

static bool is_among_inputs(const Link *link, const FilePattern *pattern)
{
    VEC_EACH (file, &link->objects)
        if (file_matches(pattern, *file, false))
            return true;
    VEC_EACH (input, &link->options->inputs)
        if (glob_matches_text(&pattern->file, input->name))
            return true;
    return false;
}

// GNU ld opens a file that a rule names, so a script may count on that.
void warn_of_absent_files(Link *link)
{
    VEC_EACH (rule, &link->layout->rules) {
        const FilePattern *pattern = &rule->source->file;
        if (pattern->kind == FILE_PATTERN_NAME && pattern->file.kind == GLOB_EXACT && !rule->witness &&
            !is_among_inputs(link, pattern))
            script_warning(link->worker, rule->owner->description->position,
                           "section '%s' names '%s', which is not among the inputs", rule->owner->output.name,
                           pattern->text);
    }
}
