// Answers the questions that script expressions ask about the link.
#include "elf/layout/plan.h"

static Link *link_of(void *context)
{
    return ((Evaluation *)context)->link;
}

static bool symbol_value(void *context, const char *name, ScriptValue *value)
{
    return script_symbol_value(link_of(context), name, value);
}

static bool symbol_is_defined(void *context, const char *name)
{
    return script_symbol_is_defined(link_of(context), name);
}

static const PlannedSection *next_section(const Step *step)
{
    for (step = step ? step->next : NULL; step; step = step->next)
        if (step->kind == STEP_SECTION && step->section->is_kept && is_allocated(step->section))
            return step->section;
    return NULL;
}

static bool section_facts(void *context, const char *name, ScriptSectionFacts *facts)
{
    const Evaluation *evaluation = context;
    bool wants_next = same_text(name, "NEXT_SECTION");
    const PlannedSection *section =
        wants_next ? next_section(evaluation->step) : find_planned_section(evaluation->link->layout, name);
    *facts = (ScriptSectionFacts){0};
    if (!section)
        return wants_next;
    const OutputSection *output = &section->output;
    *facts = (ScriptSectionFacts){section, output->address, output->load_address, output->size,
                                  section->is_kept || section->summary.count ? output->alignment : 0};
    return true;
}

static uint64_t section_start(void *context, const void *section)
{
    (void)context;
    return ((const PlannedSection *)section)->output.address;
}

static bool region_bounds(void *context, const char *name, uint64_t *origin, uint64_t *length)
{
    const Region *region = find_region(link_of(context), name);
    if (region) {
        *origin = region->origin;
        *length = region->length;
    }
    return region != NULL;
}

static uint64_t sizeof_headers(void *context)
{
    Layout *layout = link_of(context)->layout;
    if (link_of(context)->format != FORMAT_ELF)
        return 0;
    layout->leaves_room_for_headers = true;
    return layout->headers_size;
}

static uint64_t max_page_size(void *context)
{
    return link_of(context)->layout->max_page_size;
}

static uint64_t common_page_size(void *context)
{
    return link_of(context)->layout->common_page_size;
}

static bool segment_start(void *context, const char *segment, uint64_t *address)
{
    const Options *options = link_of(context)->options;
    OptionalValue start = {0};
    if (same_text(segment, "text-segment"))
        start = options->image_base;
    else if (same_text(segment, "rodata-segment"))
        start = options->rodata_segment;
    else if (same_text(segment, "ldata-segment"))
        start = options->ldata_segment;
    else if (same_text(segment, "text") || same_text(segment, "data") || same_text(segment, "bss"))
        VEC_EACH (given, &options->section_starts)
            if (given->name[0] == '.' && same_text(given->name + 1, segment))
                start = (OptionalValue){true, given->value};
    *address = start.value;
    return start.given;
}

static uint64_t data_segment_align(void *context, uint64_t max_page, uint64_t common_page)
{
    Evaluation *evaluation = context;
    DataSegment *segment = &evaluation->data_segment;
    uint64_t dot = evaluation->evaluator.dot;
    max_page = next_power_of_two(min_u64(max_page, EXTENT_LIMIT));
    common_page = min_u64(next_power_of_two(min_u64(common_page, EXTENT_LIMIT)), max_page);
    uint64_t start = align_up(dot, max_page);
    if (segment->mode == DATA_SEGMENT_SHIFTED)
        start = segment->shifted_start;
    else if (segment->mode == DATA_SEGMENT_ON_FRESH_PAGE)
        start += (dot + common_page - 1) & (max_page - common_page);
    else
        start += dot & (max_page - 1);
    segment->has_start = true;
    segment->start = start;
    segment->max_page_size = max_page;
    segment->common_page_size = common_page;
    return start;
}

static uint64_t data_segment_relro_end(void *context, uint64_t offset, uint64_t end)
{
    DataSegment *segment = &((Evaluation *)context)->data_segment;
    segment->has_relro_end = segment->has_start;
    segment->relro_offset = offset;
    segment->relro_end = end + offset;
    if (segment->mode == DATA_SEGMENT_SHIFTED)
        segment->relro_end = align_up(segment->relro_end, segment->max_page_size);
    return segment->relro_end - offset;
}

static uint64_t data_segment_end(void *context, uint64_t end)
{
    DataSegment *segment = &((Evaluation *)context)->data_segment;
    segment->has_end = segment->has_start;
    segment->end = end;
    return end;
}

static const EvaluatorCallbacks callbacks = {
    .symbol = symbol_value,
    .is_defined = symbol_is_defined,
    .section = section_facts,
    .section_address = section_start,
    .region = region_bounds,
    .sizeof_headers = sizeof_headers,
    .max_page_size = max_page_size,
    .common_page_size = common_page_size,
    .segment_start = segment_start,
    .data_segment_align = data_segment_align,
    .data_segment_relro_end = data_segment_relro_end,
    .data_segment_end = data_segment_end,
};

void evaluation_init(Evaluation *evaluation, Link *link)
{
    *evaluation = (Evaluation){.link = link,
                               .evaluator = {.callbacks = &callbacks,
                                             .context = evaluation,
                                             .arena = link->arena,
                                             .sane = link->script->sane_expressions}};
}

bool evaluate_constant(Link *link, const Expression *expression, uint64_t *value)
{
    Evaluation evaluation;
    evaluation_init(&evaluation, link);
    Evaluator *evaluator = &evaluation.evaluator;
    evaluator->check_assertions = true;
    return expression_evaluate_absolute(evaluator, expression, value) ||
           script_error(link->worker, evaluator->error_position, "%s", evaluator->error);
}

void assign_plain_symbols(Link *link)
{
    Evaluation evaluation;
    evaluation_init(&evaluation, link);
    link->layout->pass++;
    for (const Step *step = link->layout->plan.first; step; step = step->next) {
        ScriptSymbol *symbol = step->kind == STEP_ASSIGN ? step->symbol : NULL;
        if (symbol && assignment_is_active(step) && symbol->is_absolute &&
            expression_evaluate(&evaluation.evaluator, step->statement->assignment.value, &symbol->value))
            symbol->assigned_in_pass = link->layout->pass;
    }
}
