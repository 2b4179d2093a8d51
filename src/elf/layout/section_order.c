// --section-order. The default script still says what each output section holds. The list's addresses,
// symbols and headers become statements after it, and once the orphans have their sections, the plan is
// put in the list's order.
#include "elf/layout/plan.h"

#include <inttypes.h>

struct OrderedPlan {
    Step *start, *next_page;
    Step **own_steps; // by item; null for those that stand for sections
};

// ---- Statements ----

static bool stands_for_sections(const OrderItem *item)
{
    return item->kind <= ORDER_ZEROS || item->kind == ORDER_SECTION;
}

static void write_statement(const Link *link, TextBuffer *out, const OrderItem *item)
{
    unsigned header_size = elf_header_size(link->form);
    switch (item->kind) {
    case ORDER_FILE_HEADER:
        text_format(link->arena, out, "\"ELF header\" : { . += %u; }\n", header_size);
        break;
    case ORDER_PROGRAM_HEADERS:
        text_format(link->arena, out, "\"program headers\" : ALIGN(%u) { . += SIZEOF_HEADERS - %u; }\n",
                    elf_word_size(link->form), header_size);
        break;
    case ORDER_SYMBOL:
        text_format(link->arena, out, "\"%s\" = .;\n", item->name);
        break;
    case ORDER_ADDRESS:
        text_format(link->arena, out, ". = 0x%" PRIx64 ";\n", item->value);
        break;
    case ORDER_ALIGNMENT:
        text_format(link->arena, out, ". = ALIGN(0x%" PRIx64 ");\n", item->value);
        break;
    default:
        break;
    }
}

bool parse_order_statements(Link *link)
{
    TextBuffer text = {0};
    text_format(link->arena, &text,
                "SECTIONS {\n. = SEGMENT_START(\"text-segment\", 0x%" PRIx64 ");\n"
                ". = ALIGN(CONSTANT(MAXPAGESIZE));\n",
                link->is_pic ? 0 : (uint64_t)link->target->image_base);
    VEC_EACH (item, &link->options->section_order)
        write_statement(link, &text, item);
    text_format(link->arena, &text, "}\n");
    return script_parse(link->worker, link->script, "--section-order",
                        (Bytes){(const uint8_t *)text.items, text.count}, NULL, &(ScriptParse){0});
}

void find_order_steps(Link *link, Step *first)
{
    Layout *layout = link->layout;
    const SectionOrder *order = &link->options->section_order;
    OrderedPlan *ordered = layout->ordered = NEW(link->arena, OrderedPlan);
    *ordered = (OrderedPlan){first, first->next, NEW_ARRAY(link->arena, Step *, order->count)};
    Step *step = ordered->next_page->next;
    for (uint32_t i = 0; i < order->count; i++) {
        if (stands_for_sections(&order->items[i]))
            continue;
        if (order->items[i].kind == ORDER_FILE_HEADER)
            layout->file_header = step->section;
        if (order->items[i].kind == ORDER_PROGRAM_HEADERS)
            layout->program_headers = step->section;
        ordered->own_steps[i] = step;
        step = step->next;
    }
}

// ---- Ordering ----

static OrderKind kind_of(const PlannedSection *section)
{
    uint64_t flags = section->output.flags;
    return flags & SHF_EXECINSTR                                 ? ORDER_CODE
           : !has_contents(section) && !is_thread_local(section) ? ORDER_ZEROS
           : flags & (SHF_WRITE | SHF_TLS)                       ? ORDER_DATA
                                                                 : ORDER_CONSTANTS;
}

// The position of the item, or the count if there is none.
static uint32_t find_item(const SectionOrder *order, OrderKind kind, const char *name)
{
    uint32_t i = 0;
    while (i < order->count && (order->items[i].kind != kind || !same_text(order->items[i].name, name)))
        i++;
    return i;
}

static bool is_own_step(const Link *link, const Step *step)
{
    for (uint32_t i = 0; i < link->options->section_order.count; i++)
        if (link->layout->ordered->own_steps[i] == step)
            return true;
    return false;
}

static void move_step(StepList *list, Step *step)
{
    step->next = NULL;
    append_steps(list, (StepList){step, step});
}

// Gives each item's steps, and then those that come after the list. An empty section, or a symbol such as
// _etext, goes with the kind of section that it followed. The default script's addresses are dropped.
static StepList *sort_steps(Link *link, StepList *leading)
{
    const SectionOrder *order = &link->options->section_order;
    StepList *lists = NEW_ARRAY(link->arena, StepList, order->count + 1), *last_kind = leading;
    for (Step *step = link->layout->plan.first, *next; step; step = next) {
        next = step->next;
        if ((step->kind == STEP_ASSIGN && !step->symbol) || is_own_step(link, step))
            continue;
        const PlannedSection *section = step->kind == STEP_SECTION ? step->section : NULL;
        uint32_t named = section ? find_item(order, ORDER_SECTION, section->output.name) : order->count;
        if (section && section->is_kept && !section->is_disabled) {
            if (!is_allocated(section)) {
                move_step(&lists[order->count], step);
                continue;
            }
            const char *keyword = order_keyword(kind_of(section));
            uint32_t position = find_item(order, kind_of(section), keyword);
            if (position == order->count && named == order->count && !is_hollow(section))
                diag_error(link->worker, 0, "--section-order has no place for section '%s'; add it, or %s",
                           section->output.name, keyword);
            last_kind = &lists[position < order->count ? position : named];
        }
        move_step(named < order->count ? &lists[named] : last_kind, step);
    }
    return lists;
}

static bool takes_room(const Step *step)
{
    return step->kind == STEP_SECTION && step->section->is_kept && !step->section->is_disabled &&
           is_allocated(step->section);
}

static void give_contents(PlannedSection *header)
{
    if (header) {
        header->output.type = SHT_PROGBITS;
        header->output.flags = SHF_ALLOC;
        header->is_kept = true;
    }
}

bool apply_section_order(Link *link)
{
    Layout *layout = link->layout;
    const OrderedPlan *ordered = layout->ordered;
    const SectionOrder *order = &link->options->section_order;
    give_contents(layout->file_header);
    give_contents(layout->program_headers);
    StepList plan = {0}, *lists = sort_steps(link, &plan);
    move_step(&plan, ordered->start);
    const PlannedSection *last = NULL;
    for (uint32_t i = 0; i <= order->count; i++) {
        if (i < order->count && ordered->own_steps[i])
            move_step(&lists[i], ordered->own_steps[i]);
        if (i < order->count && order->items[i].kind == ORDER_ADDRESS)
            last = NULL;
        for (Step *step = lists[i].first, *next; step; step = next) {
            next = step->next;
            // A page has one set of permissions.
            if (takes_room(step) && last && permissions_differ(last, step->section) &&
                link->options->magic == MAGIC_PAGED)
                append_step(link->arena, &plan, STEP_ASSIGN)->statement = ordered->next_page->statement;
            last = takes_room(step) ? step->section : last;
            move_step(&plan, step);
        }
    }
    layout->plan = plan;
    list_planned_sections(layout);
    return diag_checkpoint(link->worker);
}

// ---- Checking ----

bool check_section_order(Link *link)
{
    const Layout *layout = link->layout;
    const PlannedSection *last = NULL;
    for (const Step *step = layout->plan.first; step; step = step->next) {
        if (!takes_room(step) || !image_size(step->section) || step->section->given_address.given)
            continue;
        const OutputSection *output = &step->section->output;
        if (last && output->address < last->output.address + image_size(last))
            return diag_error(link->worker, 0,
                              "--section-order: an address goes backward: '%s' would start at 0x%" PRIx64
                              ", before the end of '%s' at 0x%" PRIx64,
                              output->name, output->address, last->output.name,
                              last->output.address + image_size(last));
        last = step->section;
    }
    const PlannedSection *header = layout->file_header;
    if (header &&
        (header->output.address % layout->max_page_size || layout->by_load_address.items[0] != header))
        return diag_error(link->worker, 0, "--section-order: EHDR must start a page, below every section");
    if (!layout->program_headers && section_is_live(link_synthetic(link, SYNTHETIC_INTERP)))
        diag_warning(link->worker, 0,
                     "--section-order lists neither EHDR nor PHDR, and the loader cannot run a program "
                     "whose headers are not loaded");
    return true;
}
