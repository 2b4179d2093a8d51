// Turns the script's syntax tree into a plan. Rules are numbered in the order written, which is their
// priority in matching, whatever INSERT does to their place.
#include "elf/layout/plan.h"

#include "base/version.h"

// Room for the default script and a few orphans, so that a plain link never grows these arrays.
#define USUAL_RULE_COUNT 80

void append_steps(StepList *list, StepList more)
{
    if (!more.first)
        return;
    *(list->last ? &list->last->next : &list->first) = more.first;
    list->last = more.last;
}

Step *append_step(Arena *arena, StepList *list, StepKind kind)
{
    Step *step = NEW(arena, Step);
    step->kind = kind;
    append_steps(list, (StepList){step, step});
    return step;
}

PlannedSection *new_planned_section(Link *link, const char *name, const SectionDescription *description)
{
    Layout *layout = link->layout;
    PlannedSection *section = NEW(link->arena, PlannedSection);
    section->output.name = name;
    section->description = description;
    VEC_PUSH(link->arena, &layout->sections, section);
    void **slot = name_map_at(link->arena, &layout->sections_by_name, name, strlen(name));
    PlannedSection *first = *slot;
    if (first)
        first->last_namesake->namesake = section;
    else
        first = *slot = section;
    first->last_namesake = section;
    VEC_EACH (start, &link->options->section_starts)
        if (same_text(start->name, name))
            section->given_address = (OptionalValue){true, start->value};
    return section;
}

PlannedSection *find_planned_section(const Layout *layout, const char *name)
{
    PlannedSection *section = name_map_get(&layout->sections_by_name, name, strlen(name));
    while (section && section->is_disabled)
        section = section->namesake;
    return section;
}

void list_planned_sections(Layout *layout)
{
    layout->sections.count = 0;
    for (const Step *step = layout->plan.first; step; step = step->next)
        if (step->kind == STEP_SECTION && !step->section->is_disabled)
            layout->sections.items[layout->sections.count++] = step->section;
}

uint32_t add_rule(Link *link, PlannedSection *owner, const InputRule *source)
{
    Layout *layout = link->layout;
    uint32_t rule = layout->rules.count;
    VEC_PUSH(link->arena, &layout->rules, (Rule){.source = source, .owner = owner});
    append_step(link->arena, &owner->steps, STEP_RULE)->rule = rule;
    return rule;
}

// ---- Regions ----

static Region *find_declared_region(const Layout *layout, const char *name)
{
    for (uint32_t i = 1; i < layout->region_count; i++)
        if (same_text(layout->regions[i].source->name.text, name))
            return &layout->regions[i];
    return NULL;
}

Region *find_region(const Link *link, const char *name)
{
    // An alias may name an earlier alias.
    for (uint32_t i = link->script->region_aliases.count; i--;)
        if (same_text(link->script->region_aliases.items[i].alias.text, name))
            name = link->script->region_aliases.items[i].region.text;
    return find_declared_region(link->layout, name);
}

static Region *require_region(Link *link, ScriptName name)
{
    Region *region = name.text ? find_region(link, name.text) : NULL;
    if (name.text && !region)
        script_error(link->worker, name.position, "memory region '%s' is not declared", name.text);
    return region;
}

static void plan_regions(Link *link)
{
    Layout *layout = link->layout;
    layout->regions = NEW_ARRAY(link->arena, Region, link->script->regions.count + 1);
    layout->region_count = 1;
    VEC_EACH (region, &link->script->regions)
        layout->regions[layout->region_count++].source = region;
    VEC_EACH (alias, &link->script->region_aliases)
        require_region(link, alias->region);
}

// ---- Statements ----

static SortOrder sort_order(const Options *options, const SectionPattern *pattern)
{
    SortOrder order = {pattern->sort, pattern->then_sort, pattern->reverse};
    // The pieces of .init and .fini make up one function each.
    bool is_code_in_pieces = same_text(pattern->text, ".init") || same_text(pattern->text, ".fini");
    if (order.first == SORT_NONE || (order.first == SORT_UNSPECIFIED && is_code_in_pieces))
        return (SortOrder){0};
    if (options->sort_section != SORT_SECTION_NONE) {
        SortKey key = options->sort_section == SORT_SECTION_NAME ? SORT_BY_NAME : SORT_BY_ALIGNMENT;
        if (order.first == SORT_UNSPECIFIED)
            order.first = key;
        else if (order.second == SORT_UNSPECIFIED && order.first != SORT_BY_INIT_PRIORITY)
            order.second = key;
    }
    return order;
}

// Neighbouring patterns that sort alike share a rule, and so their sections mingle.
static void plan_input_rule(Link *link, PlannedSection *section, const InputRule *source)
{
    Rule *rule = NULL;
    VEC_EACH (pattern, &source->sections) {
        SortOrder order = sort_order(link->options, pattern);
        if (!rule || order.first != rule->order.first || order.second != rule->order.second ||
            order.reverse != rule->order.reverse) {
            add_rule(link, section, source);
            rule = VEC_LAST(&link->layout->rules);
            rule->order = order;
            rule->discards = section->description->discard;
            rule->is_sorted = order.first != SORT_UNSPECIFIED || source->sort_files;
        }
        add_pattern(link, link->layout->rules.count - 1, pattern);
    }
}

static void plan_data(Link *link, PlannedSection *section, const Statement *statement, Bytes bytes)
{
    Step *step = append_step(link->arena, &section->steps, STEP_DATA);
    step->statement = statement;
    step->data = NEW(link->arena, InputSection);
    step->data->data = bytes.data;
    step->data->size = bytes.size;
    section->has_data = true;
}

static void plan_assignment_or_assertion(Link *link, StepList *list, const Statement *statement)
{
    bool assigns = statement->kind == STATEMENT_ASSIGNMENT;
    Step *step = append_step(link->arena, list, assigns ? STEP_ASSIGN : STEP_ASSERT);
    step->statement = statement;
    if (assigns && statement->assignment.name)
        step->symbol = script_symbol(link, statement->assignment.name);
}

static void plan_section_statement(Link *link, PlannedSection *section, const Statement *statement)
{
    static const char version[] = "veld v" VELD_VERSION;
    switch (statement->kind) {
    case STATEMENT_ASSIGNMENT:
    case STATEMENT_ASSERT:
        plan_assignment_or_assertion(link, &section->steps, statement);
        break;
    case STATEMENT_INPUT_RULE:
        plan_input_rule(link, section, statement->rule);
        break;
    case STATEMENT_DATA:
        plan_data(link, section, statement, (Bytes){NULL, statement->data.size});
        break;
    case STATEMENT_STRING:
        plan_data(link, section, statement, statement->string);
        break;
    case STATEMENT_LINKER_VERSION:
        plan_data(link, section, statement, (Bytes){(const uint8_t *)version, sizeof version});
        break;
    case STATEMENT_FILL:
        append_step(link->arena, &section->steps, STEP_FILL)->statement = statement;
        break;
    default:
        break;
    }
}

static void set_placement(Link *link, PlannedSection *section, const SectionPlacement *placement)
{
    if (placement->region.text)
        section->named_region = require_region(link, placement->region);
    if (placement->load_region.text)
        section->load_region = require_region(link, placement->load_region);
    if (placement->segments.count)
        section->segments = &placement->segments;
}

static PlannedSection *plan_section(Link *link, const SectionDescription *description)
{
    PlannedSection *section = new_planned_section(link, description->name, description);
    set_placement(link, section, &description->placement);
    if (section->load_region && !section->named_region && !description->address)
        section->named_region = section->load_region;
    VEC_EACH (statement, &description->statements)
        plan_section_statement(link, section, statement);
    return section;
}

static void append_section(Link *link, StepList *list, PlannedSection *section)
{
    section->step = append_step(link->arena, list, STEP_SECTION);
    section->step->section = section;
}

static const Expression *section_function(Arena *arena, ExpressionKind kind, const SectionDescription *of)
{
    Expression *call = NEW(arena, Expression);
    *call = (Expression){.kind = kind, .position = of->position, .name = of->name};
    return call;
}

static void provide_overlay_symbol(Link *link, StepList *list, const char *prefix,
                                   const SectionDescription *section, const Expression *value)
{
    TextBuffer name = {0};
    text_append(link->arena, &name, prefix, strlen(prefix));
    for (const char *c = section->name; *c; c++)
        if (is_identifier_character(*c))
            text_append(link->arena, &name, c, 1);
    Statement *statement = NEW(link->arena, Statement);
    *statement = (Statement){.kind = STATEMENT_ASSIGNMENT,
                             .position = section->position,
                             .assignment = {.name = name.items, .value = value, .provide = true}};
    plan_assignment_or_assertion(link, list, statement);
}

static void plan_overlay(Link *link, StepList *list, const Overlay *overlay)
{
    Arena *arena = link->arena;
    PlannedSection *previous = NULL;
    VEC_EACH (entry, &overlay->sections) {
        const SectionDescription *description = *entry;
        PlannedSection *section = plan_section(link, description);
        const ScriptNameList *own_segments = section->segments;
        set_placement(link, section, &overlay->placement);
        if (own_segments)
            section->segments = own_segments;
        section->overlay = overlay;
        section->overlay_previous = previous;
        append_section(link, list, section);
        previous = section;

        const Expression *start = section_function(arena, EXPR_LOADADDR, description);
        ExpressionStep *add_size = NEW(arena, ExpressionStep);
        *add_size = (ExpressionStep){OPERATOR_ADD, description->position,
                                     section_function(arena, EXPR_SIZEOF, description)};
        Expression *stop = NEW(arena, Expression);
        *stop = (Expression){EXPR_CHAIN, description->position, .steps = add_size, .operands = {start}};
        provide_overlay_symbol(link, list, "__load_start_", description, start);
        provide_overlay_symbol(link, list, "__load_stop_", description, stop);
    }
    if (previous)
        previous->ends_overlay = true;
}

// A section of OVERWRITE_SECTIONS takes the place of the first of its name.
static void plan_output_section(Link *link, StepList *list, const SectionDescription *description)
{
    for (uint32_t i = 0; i < link->script->overwrites.count; i++) {
        PlannedSection *overwrite = link->layout->sections.items[i];
        if (!description->discard && same_text(overwrite->output.name, description->name)) {
            if (!overwrite->step)
                append_section(link, list, overwrite);
            return;
        }
    }
    append_section(link, list, plan_section(link, description));
}

static void plan_statement(Link *link, StepList *list, const Statement *statement)
{
    if (statement->kind == STATEMENT_OUTPUT_SECTION)
        plan_output_section(link, list, statement->section);
    else if (statement->kind == STATEMENT_OVERLAY)
        plan_overlay(link, list, statement->overlay);
    else if (statement->kind != STATEMENT_INSERT)
        plan_assignment_or_assertion(link, list, statement);
}

// ---- The whole script ----

typedef struct {
    const Statement *statement;
    StepList steps;
} Insertion;

// For each of the user's statements, the INSERT that moves it, or null.
static Insertion **find_insertions(Link *link)
{
    const StatementList *statements = &link->script->statements;
    Insertion **moved_by = NEW_ARRAY(link->arena, Insertion *, statements->count);
    for (uint32_t i = 0; i < statements->count; i++) {
        if (statements->items[i].kind != STATEMENT_INSERT)
            continue;
        Insertion *insertion = NEW(link->arena, Insertion);
        insertion->statement = &statements->items[i];
        for (uint32_t moved = insertion->statement->insert.first; moved <= i; moved++)
            moved_by[moved] = insertion;
    }
    return moved_by;
}

static bool replaces_default_script(const Link *link, Insertion *const *moved_by)
{
    const Script *script = link->script;
    bool is_main_script = link->options->default_script;
    if (!script->has_sections)
        return false;
    VEC_EACH (input, &link->options->inputs)
        is_main_script |= input->kind == INPUT_SCRIPT;
    if (!is_main_script || !script->has_insert)
        return is_main_script;
    for (uint32_t i = 0; i < script->statements.count; i++)
        if (script->statements.items[i].kind == STATEMENT_OUTPUT_SECTION && !moved_by[i])
            return true;
    return false;
}

static bool add_default_script(Link *link)
{
    TextBuffer text = {0};
    ScriptParse parse = {0};
    if (link->format == FORMAT_HUNK)
        write_hunk_sections(link->arena, &text);
    else
        write_default_sections(link->arena, link->options, link->target, &text);
    return script_parse(link->worker, link->script, "default script",
                        (Bytes){(const uint8_t *)text.items, text.count}, NULL, &parse);
}

// Inserted steps go where an orphan would: after the symbols that end the section before them.
static void insert_steps(Link *link, const Insertion *insertion)
{
    Layout *layout = link->layout;
    const Insert *insert = &insertion->statement->insert;
    Step *previous_section = NULL, *step = layout->plan.first;
    for (; step; step = step->next) {
        if (step->kind != STEP_SECTION)
            continue;
        if (same_text(step->section->output.name, insert->section))
            break;
        previous_section = step;
    }
    if (!step) {
        script_error(link->worker, insertion->statement->position,
                     "cannot insert %s '%s': there is no such output section",
                     insert->before ? "before" : "after", insert->section);
        return;
    }
    Step *previous = step_to_follow(layout, insert->before ? previous_section : step);
    // What goes just before writable data must stay writable.
    for (Step *next = previous; insert->before && next && next != step; next = next->next)
        if (next->kind == STEP_ASSIGN &&
            next->statement->assignment.value->kind == EXPR_DATA_SEGMENT_RELRO_END)
            previous = next;
    if (insertion->steps.first)
        splice_steps(layout, previous, insertion->steps);
}

Step *step_to_follow(const Layout *layout, Step *section_step)
{
    // The first assignment to the location counter in a script sets where the image starts.
    bool skip_move = !section_step;
    Step *previous = section_step, *before_move = NULL;
    bool found_move = false;
    for (Step *step = previous ? previous->next : layout->plan.first; step; step = step->next) {
        if (step->kind == STEP_SECTION) {
            bool starts_unloaded_part = step->section->summary.count && !is_allocated(step->section);
            return found_move && !starts_unloaded_part ? before_move : previous;
        }
        if (step->kind == STEP_ASSIGN && !step->symbol && !found_move) {
            found_move = !skip_move;
            before_move = previous;
            skip_move = false;
        }
        previous = step;
    }
    return previous;
}

void splice_steps(Layout *layout, Step *previous, StepList steps)
{
    Step **link_to_next = previous ? &previous->next : &layout->plan.first;
    steps.last->next = *link_to_next;
    *link_to_next = steps.first;
    if (!steps.last->next)
        layout->plan.last = steps.last;
}

static bool plan_statements(Link *link)
{
    Layout *layout = link->layout;
    const Script *script = link->script;
    uint32_t user_count = script->statements.count;
    Insertion **moved_by = find_insertions(link);
    bool has_default = !replaces_default_script(link, moved_by);
    if (has_default && !add_default_script(link))
        return false;

    VEC_EACH (overwrite, &script->overwrites)
        plan_section(link, *overwrite);
    StepList additions = {0}; // from scripts that stand among the inputs
    for (uint32_t i = 0; i < script->statements.count; i++) {
        const Statement *statement = &script->statements.items[i];
        StepList *list = &layout->plan;
        if (i == user_count)
            layout->user_rule_count = layout->rules.count;
        if (i < user_count && moved_by[i])
            list = &moved_by[i]->steps;
        else if (i < user_count && has_default && statement->in_sections)
            list = &additions;
        plan_statement(link, list, statement);
    }
    if (!has_default)
        layout->user_rule_count = layout->rules.count;
    append_steps(&layout->plan, additions);
    for (uint32_t i = 0; i < user_count; i++)
        if (script->statements.items[i].kind == STATEMENT_INSERT)
            insert_steps(link, moved_by[i]);
    return true;
}

static bool plan_section_order(Link *link)
{
    StepList *plan = &link->layout->plan;
    const Step *last = plan->last;
    uint32_t first = link->script->statements.count;
    if (!parse_order_statements(link))
        return false;
    for (uint32_t i = first; i < link->script->statements.count; i++)
        plan_statement(link, plan, &link->script->statements.items[i]);
    find_order_steps(link, last->next);
    return true;
}

bool layout_prepare(Link *link)
{
    const Options *options = link->options;
    Layout *layout = link->layout = NEW(link->arena, Layout);
    layout->max_page_size = options->max_page_size ? options->max_page_size : link->target->max_page_size;
    layout->common_page_size =
        options->common_page_size ? options->common_page_size : link->target->common_page_size;
    if (options->max_page_size)
        layout->common_page_size = min_u64(layout->common_page_size, layout->max_page_size);
    layout->max_page_size = max_u64(layout->max_page_size, layout->common_page_size);
    VEC_RESERVE(link->arena, &layout->rules, USUAL_RULE_COUNT);
    VEC_RESERVE(link->arena, &layout->sections, USUAL_RULE_COUNT);

    start_patterns(link);
    prepare_overrides(link);
    plan_regions(link);
    const Script *script = link->script;
    if (options->section_order.count && (script->has_sections || script->has_phdrs || script->regions.count))
        return diag_error(link->worker, 0,
                          "--section-order cannot be used with a script that has SECTIONS, PHDRS or MEMORY");

    if (!plan_statements(link) || (options->section_order.count && !plan_section_order(link)))
        return false;
    layout->script_rule_count = layout->rules.count;
    check_segment_names(link);
    declare_script_symbols(link);
    return diag_checkpoint(link->worker);
}
