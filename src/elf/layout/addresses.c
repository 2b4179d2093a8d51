// Address assignment. A pass runs the plan once. Expressions may look ahead, at values from the pass
// before, and SIZEOF_HEADERS depends on the segments, so passes repeat until nothing changes.
#include "elf/layout/plan.h"

#define MAX_ROUNDS 12
// After this many rounds the room for headers no longer shrinks, which could go on for ever.
#define ROUNDS_WITH_EXACT_HEADERS 4
#define FILL_VALUE_SIZE 4

typedef struct {
    ScriptPosition position;
    const char *text;
} Problem;

typedef struct {
    Evaluation evaluation;
    Link *link;
    Layout *layout;
    uint32_t round;
    uint64_t dot;
    PlannedSection *section;        // whose braces the pass is in
    const PlannedSection *previous; // the last allocated section that it has left
    uint64_t thread_zeros_end;      // if that section was zero-filled thread-local data
    uint64_t thread_alignment;   // the strictest among the thread-local sections so far; 0 before the first
    uint64_t template_alignment; // what that came to in the pass before
    VEC(Problem) problems;       // reported only if the pass turns out to be the last
    VEC(uint64_t) results;       // of the last round
} Pass;

static void add_problem(Pass *pass, ScriptPosition position, const char *text)
{
    VEC_PUSH(pass->link->arena, &pass->problems, (Problem){position, text});
}

static bool evaluate(Pass *pass, const Expression *expression, ScriptValue *value)
{
    Evaluator *evaluator = &pass->evaluation.evaluator;
    evaluator->dot = pass->dot;
    evaluator->section = pass->section;
    evaluator->check_assertions = true;
    if (expression_evaluate(evaluator, expression, value))
        return true;
    add_problem(pass, evaluator->error_position, evaluator->error);
    evaluator->check_assertions = false;
    return expression_evaluate(evaluator, expression, value);
}

static uint64_t evaluate_or(Pass *pass, const Expression *expression, uint64_t fallback)
{
    ScriptValue value;
    if (!expression || !evaluate(pass, expression, &value))
        return fallback;
    return script_value_absolute(&pass->evaluation.evaluator, value);
}

// ---- Statements ----

// Each move of the location counter is a gap of its own, even next to another.
static void restart_fill(Pass *pass)
{
    OutputSection *output = &pass->section->output;
    if (output->fills.count && VEC_LAST(&output->fills)->pattern.size > 1) {
        Fill fill = {pass->dot - output->address, VEC_LAST(&output->fills)->pattern};
        VEC_PUSH(pass->link->arena, &output->fills, fill);
    }
}

static void move_dot(Pass *pass, const Statement *statement, ScriptValue value)
{
    uint64_t address = script_value_absolute(&pass->evaluation.evaluator, value);
    if (!pass->section) {
        pass->dot = pass->layout->regions[0].next = address;
    } else if (address >= pass->dot) {
        restart_fill(pass);
        pass->dot = address;
        restart_fill(pass);
    } else {
        add_problem(pass, statement->position,
                    arena_format(pass->link->arena,
                                 "cannot move the location counter backwards in '%s', from %#llx to %#llx",
                                 pass->section->output.name, (unsigned long long)pass->dot,
                                 (unsigned long long)address));
    }
}

static void assign(Pass *pass, Step *step)
{
    ScriptSymbol *symbol = step->symbol;
    if (symbol && !assignment_is_active(step))
        return;
    ScriptValue value;
    pass->layout->symbol_being_assigned = symbol;
    bool is_known = evaluate(pass, step->statement->assignment.value, &value);
    pass->layout->symbol_being_assigned = NULL;
    if (!is_known)
        return;
    if (value.kind == SCRIPT_NUMBER && pass->section)
        value = (ScriptValue){SCRIPT_RELATIVE, .value = value.value, .section = pass->section};
    if (!symbol) {
        move_dot(pass, step->statement, value);
        step->value = pass->dot;
        return;
    }
    symbol->value = value;
    symbol->assigned_in_pass = pass->layout->pass;
    symbol->follows = pass->section ? pass->section : pass->previous;
}

static void add_fill(Pass *pass, const FillPattern *fill)
{
    Arena *arena = pass->link->arena;
    OutputSection *output = &pass->section->output;
    Bytes pattern = fill->bytes;
    if (!pattern.size && !fill->value)
        return;
    if (!pattern.size) {
        uint8_t *bytes = NEW_ARRAY(arena, uint8_t, FILL_VALUE_SIZE);
        store_uint(bytes, evaluate_or(pass, fill->value, 0), FILL_VALUE_SIZE, true);
        pattern = (Bytes){bytes, FILL_VALUE_SIZE};
    }
    VEC_PUSH(arena, &output->fills, (Fill){pass->dot - output->address, pattern});
}

static void advance(Pass *pass, Extent extent)
{
    uint64_t end = extent_end(extent, pass->dot);
    // Only the very end of memory may come round to zero, and check_address_space() sees to that.
    if (extent.lead >= EXTENT_LIMIT || extent.tail >= EXTENT_LIMIT ||
        end - pass->section->output.address >= EXTENT_LIMIT)
        pass->section->is_too_large = true;
    pass->dot = end;
}

static void add_data(Pass *pass, Step *step)
{
    InputSection *data = step->data;
    if (step->statement->kind == STATEMENT_DATA) {
        uint8_t *bytes = NEW_ARRAY(pass->link->arena, uint8_t, data->size);
        ScriptValue value;
        if (pass->link->format == FORMAT_HUNK && evaluate(pass, step->statement->data.value, &value) &&
            (value.kind == SCRIPT_RELATIVE || value.from_dot))
            add_problem(pass, step->statement->position,
                        "a data command in a Hunk executable cannot hold an address");
        step->value = evaluate_or(pass, step->statement->data.value, 0);
        store_uint(bytes, step->value, (unsigned)data->size, pass->link->form.big_endian);
        data->data = bytes;
    }
    data->offset = pass->dot - pass->section->output.address;
    advance(pass, (Extent){.tail = data->size});
}

static void run_statement(Pass *pass, Step *step)
{
    switch (step->kind) {
    case STEP_ASSIGN:
        assign(pass, step);
        break;
    case STEP_ASSERT:
        step->value = evaluate_or(pass, step->statement->assertion, 0);
        break;
    case STEP_RULE: {
        Rule *rule = &pass->layout->rules.items[step->rule];
        rule->start = pass->dot;
        advance(pass, rule->extent);
        break;
    }
    case STEP_DATA:
        add_data(pass, step);
        break;
    case STEP_FILL:
        add_fill(pass, &step->statement->fill);
        break;
    case STEP_SECTION:
        break;
    }
}

// ---- Output sections ----

static bool has_own_address(const PlannedSection *section)
{
    return section->given_address.given || section->description->address ||
           (section->overlay && (section->overlay->address || section->overlay_previous));
}

static unsigned region_attributes(const PlannedSection *section)
{
    uint64_t flags = section->output.flags;
    bool is_code = flags & SHF_EXECINSTR;
    // For GNU ld, `w` means data, which constants are too.
    bool is_data = !is_code && (has_contents(section) || (flags & SHF_WRITE));
    return REGION_ALLOCATED | (flags & SHF_WRITE ? 0U : REGION_READ_ONLY) |
           (is_code ? REGION_EXECUTABLE : 0U) | (is_data ? REGION_WRITABLE : 0U) |
           (has_contents(section) ? REGION_INITIALIZED : 0U);
}

static Region *choose_region(Pass *pass, const PlannedSection *section)
{
    Layout *layout = pass->layout;
    if (section->named_region)
        return section->named_region;
    if (section->overlay_previous)
        return section->overlay_previous->region;
    if (layout->region_count == 1 || has_own_address(section) || !is_allocated(section) ||
        (!section->is_kept && !section->summary.count))
        return layout->regions;
    unsigned attributes = region_attributes(section);
    for (Region *region = layout->regions + 1; region < layout->regions + layout->region_count; region++)
        if ((region->source->attributes & attributes) && !(region->source->negated_attributes & attributes))
            return region;
    if (section->is_kept && pass->link->options->check_sections)
        add_problem(pass, section->description->position,
                    arena_format(pass->link->arena, "no memory region is specified for section '%s'",
                                 section->output.name));
    return layout->regions;
}

static uint64_t requested_alignment(Pass *pass, const PlannedSection *section)
{
    uint64_t alignment = evaluate_or(pass, section->description->alignment, 1);
    return next_power_of_two(min_u64(alignment, EXTENT_LIMIT));
}

// Debug information counts from the start of its section, so that must be zero.
static bool stands_apart(const PlannedSection *section)
{
    return !is_allocated(section) && !section->description->not_allocated && !has_own_address(section) &&
           !section->named_region;
}

static uint64_t own_address(Pass *pass, const PlannedSection *section)
{
    if (section->given_address.given)
        return section->given_address.value;
    if (section->overlay_previous)
        return section->overlay_previous->output.address;
    return evaluate_or(pass, section->overlay ? section->overlay->address : section->description->address,
                       pass->dot);
}

static void run_contents(Pass *pass, PlannedSection *section)
{
    OutputSection *output = &section->output;
    const FillPattern *fill = &section->description->placement.fill;
    if (section->overlay && !fill->value && !fill->bytes.size)
        fill = &section->overlay->placement.fill;
    pass->section = section;
    pass->dot = output->address;
    section->is_too_large = false;
    output->fills.count = 0;
    add_fill(pass, fill);
    for (Step *step = section->steps.first; step; step = step->next)
        run_statement(pass, step);
    pass->section = NULL;
    output->size = pass->dot - output->address;
    section->is_kept |= output->size != 0;
    if (pass->link->room_after && section->is_kept)
        section->reserve = min_u64(pass->link->room_after(pass->link, output, output->size), EXTENT_LIMIT);
}

// Under --physical-image-base the image keeps its shape, but a jump to other memory leaves no gap in it.
static uint64_t physical_address(const Link *link, const PlannedSection *section, uint64_t alignment)
{
    const Layout *layout = link->layout;
    const PlannedSection *last = section->region->last;
    uint64_t address = section->output.address, base = link->options->physical_image_base.value;
    if (!last)
        return layout->leaves_room_for_headers && !layout->ordered ? base + (address - link->image_base)
                                                                   : align_up(base, alignment);
    // The default script skips less than this to give data its own pages.
    if (address - (last->output.address + image_size(last)) < 2 * layout->max_page_size)
        return address + (last->output.load_address - last->output.address);
    return align_up(last->output.load_address + image_size(last), alignment);
}

// `padding` is what alignment added to the section's address, and `alignment` is what it was aligned to.
static uint64_t load_address_of(Pass *pass, const PlannedSection *section, uint64_t padding,
                                uint64_t alignment)
{
    const OutputSection *output = &section->output;
    const PlannedSection *overlaid = section->overlay_previous, *last = section->region->last;
    const Expression *given = section->description->load_address;
    if (section->overlay && !overlaid)
        given = section->overlay->load_address;
    if (given)
        return evaluate_or(pass, given, output->address);
    if (section->load_region) {
        uint64_t next = section->load_region->next;
        if (section->description->align_with_input)
            return next + padding;
        return align_up(next, section->load_region == section->region ? alignment
                                                                      : requested_alignment(pass, section));
    }
    if (overlaid)
        return overlaid->output.load_address + overlaid->output.size;
    if (pass->link->options->physical_image_base.given && is_allocated(section))
        return physical_address(pass->link, section, alignment);
    if (!last || !is_allocated(section))
        return output->address;
    bool lies_below_last = output->size && output->address < last->output.address &&
                           output->address + output->size <= last->output.address;
    if (lies_below_last)
        return output->address;
    return align_up(output->address + last->output.load_address - last->output.address, alignment);
}

static void use_region(Region *region, const PlannedSection *section, uint64_t start, uint64_t size)
{
    region->next = start + size;
    bool fits = start >= region->origin && range_fits(start - region->origin, size, region->length);
    if (region->source && !fits && !region->first_misfit)
        region->first_misfit = section;
}

static void leave_section(Pass *pass, PlannedSection *section)
{
    const OutputSection *output = &section->output;
    Region *region = section->region, *load_region = section->load_region;
    uint64_t size = image_size(section);
    section->overlay_end = output->address + size;
    if (section->overlay_previous)
        section->overlay_end = max_u64(section->overlay_end, section->overlay_previous->overlay_end);
    pass->dot = section->ends_overlay ? section->overlay_end : output->address + size;
    if (!is_allocated(section)) {
        // Under (COPY) and its synonyms, inputs that would have been loaded still take room.
        if ((section->summary.some_flags & SHF_ALLOC) && section->summary.type != SHT_NOBITS)
            use_region(region, section, output->address, size);
        return;
    }
    pass->previous = section;
    pass->thread_zeros_end = size == reserved_size(section) ? 0 : output->address + reserved_size(section);
    bool sets_load_offset = size || (region->last ? output->address >= region->last->output.address
                                                  : output->address != output->load_address &&
                                                        !pass->link->options->physical_image_base.given);
    if (sets_load_offset && !load_region)
        region->last = section;
    use_region(region, section, output->address, pass->dot - output->address);
    if (load_region && load_region != region &&
        (has_contents(section) || section->description->align_with_input))
        use_region(load_region, section, output->load_address, size);
}

// Each thread's block is as aligned as its strictest section, so the template must start that way too.
static void align_thread_storage(Pass *pass, OutputSection *output)
{
    bool is_first = !pass->thread_alignment;
    pass->thread_alignment = max_u64(pass->thread_alignment, output->alignment);
    if (is_first)
        output->alignment = max_u64(output->alignment, pass->template_alignment);
}

static void run_section(Pass *pass, PlannedSection *section)
{
    OutputSection *output = &section->output;
    uint64_t dot = pass->dot;
    section->region = choose_region(pass, section);
    uint64_t alignment = requested_alignment(pass, section);
    output->alignment = max_u64(alignment, section->member_alignment);
    if (section->is_kept && is_thread_local(section) && !link_is_relocatable(pass->link))
        align_thread_storage(pass, output);
    uint64_t start = section->region->next;
    if (has_own_address(section))
        start = own_address(pass, section);
    else if (stands_apart(section))
        start = 0;
    else
        alignment = output->alignment;
    // Zero-filled thread-local sections leave the location counter alone, but must not share offsets.
    bool follows_thread_zeros = pass->thread_zeros_end && is_thread_local(section) && !has_contents(section);
    if (follows_thread_zeros && !has_own_address(section))
        start = pass->thread_zeros_end;
    output->address = align_up(start, alignment);
    section->padding = output->address - start;

    // The contents may ask for LOADADDR, and get the one from the pass before.
    run_contents(pass, section);
    pass->dot = output->address;
    output->load_address = load_address_of(pass, section, output->address - start, alignment);
    if (stands_apart(section) || (!section->is_kept && !section->has_symbols && !section->ends_overlay)) {
        pass->dot = dot;
        section->overlay_end =
            section->overlay_previous ? section->overlay_previous->overlay_end : output->address;
        return;
    }
    leave_section(pass, section);
    if (follows_thread_zeros)
        pass->dot = section->region->next = dot;
}

// ---- Passes ----

static void run_pass(Pass *pass)
{
    Layout *layout = pass->layout;
    DataSegment *segment = &pass->evaluation.data_segment;
    *segment = (DataSegment){segment->mode, segment->shifted_start};
    pass->template_alignment = pass->thread_alignment;
    pass->dot = pass->thread_zeros_end = pass->thread_alignment = 0;
    pass->previous = NULL;
    pass->problems.count = 0;
    for (Region *region = layout->regions; region < layout->regions + layout->region_count; region++) {
        if (region->source) {
            region->origin = evaluate_or(pass, region->source->origin, 0);
            region->length = evaluate_or(pass, region->source->length, 0);
        }
        region->next = region->origin;
        region->last = region->first_misfit = NULL;
    }
    // Only now, so that DEFINED in a region sees every assignment, wherever --defsym puts it.
    layout->pass++;
    for (Step *step = layout->plan.first; step; step = step->next) {
        pass->evaluation.step = step;
        if (step->kind != STEP_SECTION)
            run_statement(pass, step);
        else if (!step->section->is_disabled && !step->section->description->discard)
            run_section(pass, step->section);
    }
    bool has_relro = segment->mode == DATA_SEGMENT_SHIFTED;
    layout->relro_start = has_relro ? segment->start : 0;
    layout->relro_end = has_relro ? segment->relro_end : 0;
}

// Where the data segment must start for its RELRO part to end on a page boundary. False if it has none.
static bool find_relro_start(const Layout *layout, const DataSegment *segment, uint64_t *start)
{
    bool has_contents_to_protect = false;
    uint64_t end = segment->relro_end - segment->relro_offset;
    *start = align_up(segment->relro_end, segment->max_page_size) - segment->relro_offset;
    for (uint32_t i = layout->sections.count; i--;) {
        const PlannedSection *section = layout->sections.items[i];
        const OutputSection *output = &section->output;
        if (!section->is_kept || !is_allocated(section) || output->address < segment->start ||
            output->address >= end)
            continue;
        has_contents_to_protect |= image_size(section) != 0;
        *start = align_down(*start - image_size(section), output->alignment);
    }
    return has_contents_to_protect;
}

static bool fresh_page_saves_a_page(const DataSegment *segment)
{
    uint64_t page = segment->common_page_size;
    uint64_t head = -segment->start & (page - 1), tail = segment->end & (page - 1);
    return head && tail && align_down(segment->start, page) != align_down(segment->end, page) &&
           head + tail <= page;
}

// Lays everything out as it comes, and then again with the data segment moved to its best place.
static void run_round(Pass *pass)
{
    Layout *layout = pass->layout;
    DataSegment *segment = &pass->evaluation.data_segment;
    segment->mode = DATA_SEGMENT_NATURAL;
    run_pass(pass);

    DataSegment natural = *segment;
    if (pass->link->options->relro && natural.has_relro_end &&
        find_relro_start(layout, &natural, &segment->shifted_start)) {
        segment->mode = DATA_SEGMENT_SHIFTED;
        segment->shifted_start = pass->link->options->separate_segments
                                     ? natural.start
                                     : max_u64(segment->shifted_start, natural.start);
        run_pass(pass);
        // The script's own alignments can push the end over the boundary. Then padding has to do.
        if (segment->relro_end > align_up(natural.relro_end, natural.max_page_size)) {
            segment->shifted_start = natural.start;
            run_pass(pass);
        }

    } else if (natural.has_end && fresh_page_saves_a_page(&natural)) {
        segment->mode = DATA_SEGMENT_ON_FRESH_PAGE;
        run_pass(pass);
    }
}

static bool record_result(Pass *pass, uint32_t *index, uint64_t value)
{
    bool is_new = *index == pass->results.count;
    if (is_new)
        VEC_PUSH(pass->link->arena, &pass->results, 0);
    uint64_t *slot = &pass->results.items[(*index)++];
    bool changed = is_new || *slot != value;
    *slot = value;
    return changed;
}

// Whether anything that an expression can ask for differs from the round before.
static bool record_results(Pass *pass)
{
    const Layout *layout = pass->layout;
    uint32_t index = 0;
    bool changed = record_result(pass, &index, layout->headers_size);
    changed |= record_result(pass, &index, pass->link->image_base);
    changed |= record_result(pass, &index, pass->problems.count);
    changed |= pass->thread_alignment != pass->template_alignment;
    VEC_EACH (section, &layout->sections) {
        changed |= record_result(pass, &index, (*section)->output.address);
        changed |= record_result(pass, &index, (*section)->output.load_address);
        changed |= record_result(pass, &index, (*section)->output.size);
    }
    VEC_EACH (rule, &layout->rules)
        changed |= record_result(pass, &index, rule->start);
    VEC_EACH (symbol, &layout->symbols) {
        changed |= record_result(pass, &index, script_symbol_address(*symbol));
        changed |= record_result(pass, &index, (*symbol)->assigned_in_pass != 0);
    }
    return changed;
}

static void update_headers_size(Link *link, uint32_t round)
{
    Layout *layout = link->layout;
    uint64_t size =
        elf_header_size(link->form) + (uint64_t)layout->segments.count * elf_segment_size(link->form);
    if (round < ROUNDS_WITH_EXACT_HEADERS || size > layout->headers_size)
        layout->headers_size = size;
}

static uint32_t count_known_symbols(const Layout *layout)
{
    uint32_t count = 0;
    VEC_EACH (symbol, &layout->symbols)
        count += (*symbol)->assigned_in_pass != 0;
    return count;
}

static bool repeat_until_settled(Pass *pass, void (*run)(Pass *pass))
{
    Link *link = pass->link;
    for (uint32_t stalled = 0; stalled < MAX_ROUNDS; pass->round++) {
        uint32_t known = count_known_symbols(pass->layout);
        run(pass);
        if (pass->round == 1 && sort_by_link_order(link)) {
            VEC_EACH (symbol, &pass->layout->symbols)
                (*symbol)->has_prefix = false;
            pass->results.count = 0;
        }
        plan_segments(link);
        update_headers_size(link, pass->round);
        if (!record_results(pass))
            return true;
        // Values move one step at a time along a chain of symbols that are used above their assignments.
        stalled = count_known_symbols(pass->layout) > known ? 0 : stalled + 1;
    }
    return diag_error(link->worker, 0, "address assignment did not converge after %d passes", MAX_ROUNDS);
}

bool assign_addresses(Link *link)
{
    Layout *layout = link->layout;
    Pass pass = {.link = link, .layout = layout};
    evaluation_init(&pass.evaluation, link);
    VEC_RESERVE(link->arena, &pass.results,
                3 + 3 * (size_t)layout->sections.count + layout->rules.count +
                    2 * (size_t)layout->symbols.count);
    layout->headers_size = elf_header_size(link->form);
    if (!repeat_until_settled(&pass, run_round))
        return false;
    // So far, expressions that look ahead have seen the data segment where it was before it moved.
    if (pass.evaluation.data_segment.mode != DATA_SEGMENT_NATURAL && !repeat_until_settled(&pass, run_pass))
        return false;
    layout->has_problems = pass.problems.count != 0;
    if (layout->is_tentative)
        return true;
    VEC_EACH (problem, &pass.problems)
        script_error(link->worker, problem->position, "%s", problem->text);
    return !pass.problems.count;
}
