// An output section's type, flags and alignment, and whether it is there at all.
#include "elf/layout/plan.h"

#include "elf/resolve/symbols.h"

// These describe an input section, and mean nothing once it is linked.
#define INPUT_ONLY_FLAGS                                                                                     \
    ((uint64_t)SHF_GROUP | SHF_COMPRESSED | SHF_GNU_RETAIN | SHF_INFO_LINK | SHF_EXCLUDE |                   \
     SHF_OS_NONCONFORMING)

static uint32_t array_type(const char *name)
{
    if (same_text(name, ".init_array"))
        return SHT_INIT_ARRAY;
    if (same_text(name, ".fini_array"))
        return SHT_FINI_ARRAY;
    return same_text(name, ".preinit_array") ? SHT_PREINIT_ARRAY : SHT_NULL;
}

static void derive_from_members(const Link *link, PlannedSection *section)
{
    const Summary *summary = &section->summary;
    OutputSection *output = &section->output;
    output->type = summary->type;
    output->flags = summary->some_flags & ~INPUT_ONLY_FLAGS;
    output->entry_size = section->has_data ? 0 : summary->entry_size;
    uint64_t disputed = summary->some_flags & summary->missing_flags;
    if (!output->entry_size || (disputed & (SHF_MERGE | SHF_STRINGS))) {
        if (output->flags & SHF_MERGE)
            output->entry_size = 0;
        output->flags &= ~(uint64_t)(SHF_MERGE | SHF_STRINGS);
    }
    output->flags &= ~(disputed & SHF_LINK_ORDER);
    if (output->type == SHT_NULL || (section->has_data && output->type == SHT_NOBITS))
        output->type = SHT_PROGBITS;
    // These may hold .ctors and .dtors, which are plain data.
    if (array_type(output->name) && output->type != SHT_NOBITS) {
        output->type = array_type(output->name);
        output->entry_size = elf_word_size(link->form);
    }
}

// With no input to go by, GNU ld takes a section that starts with data for constants.
static bool starts_with_data(const PlannedSection *section)
{
    const Step *step = section->steps.first;
    while (step->kind == STEP_RULE)
        step = step->next;
    return step->kind == STEP_DATA;
}

void set_attributes(const Link *link, PlannedSection *section)
{
    const SectionDescription *description = section->description;
    OutputSection *output = &section->output;
    section->member_alignment = alignment_from_log2(section->summary.alignment_log2);
    if (section->summary.count) {
        derive_from_members(link, section);
        if (section->has_subalignment)
            section->member_alignment =
                max_u64(section->member_alignment, alignment_from_log2(section->subalignment_log2));
        if (same_text(output->name, ".eh_frame"))
            section->member_alignment = max_u64(section->member_alignment, elf_word_size(link->form));
    } else if (section->has_data) {
        output->type = SHT_PROGBITS;
        output->flags = SHF_ALLOC | (starts_with_data(section) ? 0U : SHF_WRITE);
    } else {
        output->type = SHT_NOBITS;
        output->flags = SHF_ALLOC | SHF_WRITE;
    }
    if (section->has_data && !starts_with(output->name, ".debug") && !same_text(output->name, ".comment"))
        output->flags |= SHF_ALLOC;
    if (link->options->magic == MAGIC_OMAGIC && same_text(output->name, ".text"))
        output->flags |= SHF_WRITE;

    section->member_alignment = max_u64(section->member_alignment, alignment_by_option(link, output->name));
    if (section->given_type && (output->type == SHT_PROGBITS || !section->summary.count))
        output->type = section->given_type;
    if (description->no_load)
        output->type = SHT_NOBITS;
    if (description->read_only)
        output->flags &= ~(uint64_t)SHF_WRITE;
    if (description->not_allocated) {
        output->flags &= ~(uint64_t)SHF_ALLOC;
        if (!section->summary.count)
            output->type = SHT_PROGBITS;
    }
}

// Whether it has one of the forms that scripts use to say "move only if there is reason to": a lone value,
// `. + value` or ALIGN(. != 0 ? n : 1). Then the section's size decides.
static bool may_be_no_move(const Expression *value)
{
    if (value->kind == EXPR_CHAIN && value->operands[0]->kind == EXPR_DOT && !value->steps->next &&
        value->steps->operation == OPERATOR_ADD)
        value = value->steps->operand;
    if (value->kind == EXPR_ALIGN_DOT)
        return value->operands[0]->kind == EXPR_CONDITIONAL;
    return value->kind == EXPR_NUMBER || value->kind == EXPR_SYMBOL || value->kind == EXPR_DOT;
}

static bool has_bounds_symbols(const Link *link, const char *name)
{
    for (const char *c = name; *c; c++)
        if (!is_identifier_character(*c))
            return false;
    return symbol_find(link, arena_format(link->arena, "__start_%s", name)) ||
           symbol_find(link, arena_format(link->arena, "__stop_%s", name));
}

void decide_whether_kept(const Link *link, PlannedSection *section)
{
    bool is_kept = section->has_data || section->summary.has_synthetic;
    for (const Step *step = section->steps.first; step; step = step->next) {
        if (step->kind == STEP_RULE) {
            const Rule *rule = &link->layout->rules.items[step->rule];
            is_kept |= rule->extent.lead || rule->extent.tail ||
                       (rule->summary.count && rule->source && rule->source->keep);
        } else if (step->kind == STEP_ASSIGN && step->symbol) {
            section->has_symbols |= assignment_is_active(step);
        } else if (step->kind == STEP_ASSIGN) {
            is_kept |= !may_be_no_move(step->statement->assignment.value);
        }
    }
    // Dynamic tags and symbols that are already decided on need a section to point at.
    if (!is_kept && section->summary.count)
        is_kept = array_type(section->output.name) || has_bounds_symbols(link, section->output.name);
    section->is_kept = is_kept && !section->description->discard;
}
