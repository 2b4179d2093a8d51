// The memory map: layout's plan, step by step, with the sections and symbols that each step placed.
#include "elf/report/map_parts.h"

#include "base/pool.h"
#include "base/sort.h"
#include "elf/input/inputs.h"
#include "elf/input/target_choice.h"
#include "elf/layout/plan.h"
#include "elf/select/merge.h"
#include "elf/synthetic/plt.h"
#include "elf/synthetic/symbol_table.h"

#include <inttypes.h>

#define SECTIONS_PER_PIECE 1024

// ---- Regions ----

static void put_region_attributes(Printer *out, unsigned attributes)
{
    static const struct {
        uint8_t attribute;
        char letter;
    } letters[] = {{REGION_ALLOCATED, 'a'},
                   {REGION_EXECUTABLE, 'x'},
                   {REGION_READ_ONLY, 'r'},
                   {REGION_WRITABLE, 'w'},
                   {REGION_INITIALIZED, 'l'}};
    for (size_t i = 0; i < COUNT_OF(letters); i++)
        if (attributes & letters[i].attribute)
            put_bytes(out, &letters[i].letter, 1);
}

static void put_region(Printer *out, const char *name, uint64_t origin, uint64_t length)
{
    put_format(out, "%-16s ", name);
    put_address(out, origin);
    put_spaces(out, link_of(out)->form.is_64 ? 1 : 9);
    put_address(out, length);
}

void map_regions(LinkMap *map)
{
    const Layout *layout = map->link->layout;
    Printer *out = &map->out;
    put(out, "\nMemory Configuration\n\nName             Origin             Length             Attributes\n");
    for (const Region *region = layout->regions + 1; region < layout->regions + layout->region_count;
         region++) {
        const MemoryRegion *source = region->source;
        put_region(out, source->name.text, region->origin, region->length);
        if (source->attributes || source->negated_attributes)
            put_spaces(out, map->link->form.is_64 ? 1 : 9);
        put_region_attributes(out, source->attributes);
        put(out, source->negated_attributes ? "!" : "");
        put_region_attributes(out, source->negated_attributes);
        put(out, "\n");
    }
    put_region(out, "*default*", 0, UINT64_MAX);
    put(out, "\n");
}

// ---- The globals in each input section ----

typedef struct {
    uint64_t address;
    uint32_t section; // in its file's `sections`
    SymbolId id;
    const char *local_name; // instead of `id`
} Label;

typedef struct {
    VEC(Label) labels; // by section, then by address
    uint32_t *starts;  // for each section, and one past the last
} FileLabels;

static int compare_labels(const void *a, const void *b, const void *context)
{
    (void)context;
    const Label *first = a, *second = b;
    return first->section != second->section ? compare_u64(first->section, second->section)
                                             : compare_u64(first->address, second->address);
}

// Imports are shown at their copies and their PLT entries.
static void find_stand_ins(const Link *link, Arena *arena, FileLabels *found)
{

    VEC_EACH (slots, &link->slots->symbols) {
        if (slots->id && (slots->binding->flags & NEEDS_COPY))
            VEC_PUSH(arena, &found->labels, (Label){slots->binding->address, slots->copy_section, slots->id});
        else if (slots->id && slots->plt_kind != PLT_NONE && !(slots->binding->flags & IS_DEFINED))
            VEC_PUSH(arena, &found->labels,
                     (Label){slots->plt_address, plt_section_of(link, slots), slots->id});
    }
}

static void find_definitions(const Link *link, Arena *arena, const InputFile *file, FileLabels *found)
{
    VEC_RESERVE(arena, &found->labels, file->owned_count);
    for (const OwnedSymbol *owned = file->owned; owned && owned < file->owned + file->owned_count; owned++) {
        const InputSection *section = link->defining_sections[owned->id];
        if (!section || section->file != file->id || !section_is_live(section))
            continue;
        SymbolPlace place = {section,
                             section->kind == SECTION_COMMON ? 0 : file->symbols[owned->index].value};
        if (section->kind == SECTION_MERGE)
            place = merged_place(link, section, place.offset);
        if (link->target->machine == EM_ARM && elf_symbol_type(&file->symbols[owned->index]) == STT_FUNC)
            place.offset &= ~(uint64_t)1; // the mark of Thumb code
        VEC_PUSH(arena, &found->labels,
                 (Label){place_address(link, place), (uint32_t)(section - file->sections), owned->id});
    }
}

static void find_locals(const Link *link, Arena *arena, const InputFile *file, FileLabels *found)
{
    for (uint32_t i = 1; i < file->first_global; i++) {
        const InputSection *section = symbol_section(link, file, i);
        const char *name = file_symbol_name(file, i);
        if (section && section->file == file->id && section_is_live(section) &&
            section->kind != SECTION_MERGE && *name && !is_temporary_label(name))
            VEC_PUSH(arena, &found->labels,
                     (Label){place_address(link, (SymbolPlace){section, file->symbols[i].value}),
                             (uint32_t)(section - file->sections), 0, name});
    }
}

typedef struct {
    const LinkMap *map;
    FileLabels *by_file;
} LabelSearch;

static void find_labels(void *context, Worker *worker, uint32_t index)
{
    const LabelSearch *search = context;
    const Link *link = search->map->link;
    const InputFile *file = link->objects.items[index];
    FileLabels *found = &search->by_file[file->id];
    if (file->kind != FILE_INTERNAL)
        find_definitions(link, &worker->arena, file, found);
    else if (search->map->has_stand_ins)
        find_stand_ins(link, &worker->arena, found);
    if (link->options->map_lists_locals)
        find_locals(link, &worker->arena, file, found);
    sort_stable(&worker->arena, found->labels.items, found->labels.count, sizeof(Label), compare_labels,
                NULL);
    found->starts = NEW_ARRAY(&worker->arena, uint32_t, (size_t)file->section_count + 1);
    for (uint32_t section = 0, next = 0; section <= file->section_count; section++) {
        while (next < found->labels.count && found->labels.items[next].section < section)
            next++;
        found->starts[section] = next;
    }
}

static void put_labels(Printer *out, const FileLabels *by_file, const InputSection *section)
{
    const Link *link = link_of(out);
    if (section->kind == SECTION_SYNTHETIC &&
        section != link_synthetic(link, section->detail)) // thunks and their like
        return;
    const FileLabels *found = &by_file[section->file];
    const uint32_t *start = found->starts + (section - link->files[section->file]->sections);
    for (uint32_t i = start[0]; i < start[1]; i++) {
        const Label *label = &found->labels.items[i];
        put_label(out, label->address,
                  label->id ? map_symbol_name(link, out->arena, label->id)
                            : arena_format(out->arena, "(local) %s",
                                           display_name(link, out->arena, label->local_name)));
    }
}

// ---- Input sections ----

static void put_pattern(Printer *out, Bytes pattern)
{
    for (size_t i = 0; i < pattern.size; i++)
        put_format(out, "%02x", pattern.data[i]);
    put(out, "\n");
}

// The last pattern that takes effect at or before the offset.
static Bytes pattern_at(const OutputSection *output, uint64_t offset)
{
    Bytes pattern = {0};
    VEC_EACH (fill, &output->fills)
        if (fill->offset <= offset)
            pattern = fill->pattern;
    return pattern;
}

static void put_gap(Printer *out, const OutputSection *output, uint64_t start, uint64_t end)
{
    if (start >= end)
        return;
    put_column(out, " *fill*", NAME_COLUMN, 0);
    put_extent(out, output->address + start, end - start);
    put(out, " ");
    put_pattern(out, pattern_at(output, start));
}

// A file's common symbols are shown as one section.
static bool continues_commons(InputSection *const *member)
{
    return member[0]->kind == SECTION_COMMON && member[-1]->kind == SECTION_COMMON &&
           member[0]->file == member[-1]->file;
}

typedef struct {
    const Rule *rule;
    const FileLabels *labels; // by FileId
} RuleMembers;

static void print_members(Printer *out, const MapPiece *piece)
{
    const Link *link = link_of(out);
    const RuleMembers *subject = piece->subject;
    const OutputSection *output = &subject->rule->owner->output;
    InputSection *const *member = subject->rule->members + piece->first, *const *end = member + piece->count;
    for (uint64_t cursor = piece->cursor; member < end;) {
        const InputSection *section = *member;
        InputSection *const *next = member + 1;
        while (next < end && continues_commons(next))
            next++;
        put_gap(out, output, cursor, section->offset);
        cursor = next[-1]->offset + next[-1]->size;
        put_section_line(out, section, output->address + section->offset, cursor - section->offset);
        bool may_shrink = section->kind == SECTION_MERGE || section->kind == SECTION_EH_FRAME;
        if (may_shrink && section_header(link, section).size > section->size)
            put_format(out, "%*s (size before relaxing)\n", link->form.is_64 ? 45 : 37,
                       arena_format(out->arena, "0x%" PRIx64, section_header(link, section).size));
        for (; member < next; member++)
            put_labels(out, subject->labels, *member);
    }
}

// ---- Steps ----

typedef struct {
    LinkMap *map;
    const FileLabels *labels;
    const OutputSection *output; // whose braces the walk is in
    uint64_t cursor;             // the offset in it
    const InputRule *described;  // the last description printed
} Walk;

static void walk_rule(Walk *walk, const Rule *rule)
{
    Printer *out = &walk->map->out;
    // Layout splits a description whose patterns sort differently into several rules.
    if (rule->source && rule->source != walk->described) {
        walk->described = rule->source;
        put(out, " ");
        put_input_rule(out, rule->source);
        put(out, "\n");
    }
    uint32_t count = rule->members ? rule->summary.count : 0;
    RuleMembers *subject = NEW(out->arena, RuleMembers);
    *subject = (RuleMembers){rule, walk->labels};
    for (uint32_t first = 0, end; first < count; first = end) {
        end = (uint32_t)min_u64((uint64_t)first + SECTIONS_PER_PIECE, count);
        while (end < count && continues_commons(&rule->members[end]))
            end++;
        map_defer(out, (MapPiece){print_members, subject, first, end - first, walk->cursor});
        walk->cursor = rule->members[end - 1]->offset + rule->members[end - 1]->size;
    }
}

static void put_value(Printer *out, uint64_t value)
{
    put_spaces(out, NAME_COLUMN);
    put_address(out, value);
    put_spaces(out, link_of(out)->form.is_64 ? 16 : 24);
}

static void walk_assignment(Walk *walk, const Step *step)
{
    Printer *out = &walk->map->out;
    if (!step->symbol)
        put_value(out, step->value);
    else if (assignment_is_active(step))
        put_value(out, script_symbol_address(step->symbol));
    else
        put_format(out, "%*s%-*s", NAME_COLUMN, "", 34, "[!provide]");
    put_assignment(out, &step->statement->assignment);
    put(out, "\n");
    if (!step->symbol && walk->output) {
        put_gap(out, walk->output, walk->cursor, step->value - walk->output->address);
        walk->cursor = step->value - walk->output->address;
    }
}

static void walk_data(Walk *walk, const Step *step)
{
    static const char names[][6] = {[1] = "BYTE", [2] = "SHORT", [4] = "LONG", [8] = "QUAD"};
    Printer *out = &walk->map->out;
    const InputSection *data = step->data;
    const DataCommand *command = &step->statement->data;
    put_spaces(out, NAME_COLUMN);
    put_extent(out, walk->output->address + data->offset, data->size);
    walk->cursor = data->offset + data->size;
    if (step->statement->kind != STATEMENT_DATA) {
        put(out, " ASCIZ\n");
        return;
    }
    put_format(out, " %s%s 0x%" PRIx64, command->is_signed ? "S" : "", names[command->size], step->value);
    if (!is_constant_expression(command->value)) {
        put(out, " ");
        put_expression(out, command->value);
    }
    put(out, "\n");
}

static void walk_section(Walk *walk, const PlannedSection *section);

static void walk_step(Walk *walk, const Step *step)
{
    Printer *out = &walk->map->out;
    switch (step->kind) {
    case STEP_SECTION:
        walk_section(walk, step->section);
        break;
    case STEP_ASSIGN:
        walk_assignment(walk, step);
        break;
    case STEP_ASSERT:
        put_value(out, step->value);
        put_expression(out, step->statement->assertion);
        put(out, "\n");
        break;
    case STEP_RULE:
        walk_rule(walk, &link_of(out)->layout->rules.items[step->rule]);
        break;
    case STEP_DATA:
        walk_data(walk, step);
        break;
    case STEP_FILL:
        put(out, " FILL mask 0x");
        put_pattern(out, pattern_at(walk->output, walk->cursor));
        break;
    }
}

static void walk_section(Walk *walk, const PlannedSection *section)
{
    Printer *out = &walk->map->out;
    const OutputSection *output = &section->output;
    if (section->is_disabled)
        return;
    put(out, "\n");
    if (section->is_kept || section->has_symbols || section->summary.count) {
        put_column(out, output->name, NAME_COLUMN, 2);
        put_extent(out, output->address, output->size);
        if (output->load_address != output->address) {
            put(out, " load address ");
            put_address(out, output->load_address);
        }
    } else {
        put(out, output->name);
    }
    put(out, "\n");
    Walk inner = {walk->map, walk->labels, output};
    for (const Step *step = section->steps.first; step; step = step->next)
        if (!section->description->discard || step->kind == STEP_RULE)
            walk_step(&inner, step);
}

static void put_loads(LinkMap *map)
{
    uint32_t group = 0;
    VEC_EACH (input, &map->link->inputs->list) {
        uint32_t next = (*input)->state.group;
        put(&map->out, group && group != next ? "END GROUP\n" : "");
        put(&map->out, next && group != next ? "START GROUP\n" : "");
        group = next;
        put_format(&map->out, "LOAD %s\n", (*input)->file->path);
    }
    put(&map->out, group ? "END GROUP\n" : "");
}

static bool script_precedes_inputs(const Options *options)
{
    VEC_EACH (argument, &options->inputs)
        if (argument->kind != INPUT_DEFSYM)
            return argument->kind == INPUT_SCRIPT;
    return false;
}

// Unloaded orphans come after the OUTPUT line, at which some readers stop.
static const Step *first_trailing_orphan(const Layout *layout)
{
    const Step *first = NULL;
    for (const Step *step = layout->plan.first; step; step = step->next) {
        if (step->kind != STEP_SECTION || !step->section->is_orphan || is_allocated(step->section))
            first = NULL;
        else if (!first)
            first = step;
    }
    return first;
}

void map_memory(LinkMap *map)
{
    Link *link = map->link;
    LabelSearch search = {map, NEW_ARRAY(link->arena, FileLabels, link->internal->id + 1)};
    parallel_for(link->worker, "find labels", link->objects.count, find_labels, &search);

    Walk walk = {map, search.by_file};
    const Step *trailing = first_trailing_orphan(link->layout);
    put(&map->out, "\nLinker script and memory map\n\n");
    if (!script_precedes_inputs(link->options))
        put_loads(map);
    for (const Step *step = link->layout->plan.first; step != trailing; step = step->next)
        walk_step(&walk, step);
    if (script_precedes_inputs(link->options))
        put_loads(map);
    put_format(&map->out, "OUTPUT(%s %s)\n", link->options->output, output_format_name(link));
    for (const Step *step = trailing; step; step = step->next)
        walk_step(&walk, step);
}
