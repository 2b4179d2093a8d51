// The symbols that scripts assign, provide and use.
#include "elf/layout/plan.h"

#include "elf/resolve/symbols.h"
#include "elf/synthetic/internal.h"

ScriptSymbol *script_symbol(Link *link, const char *name)
{
    Layout *layout = link->layout;
    void **slot = name_map_at(link->arena, &layout->symbols_by_name, name, strlen(name));
    if (!*slot) {
        ScriptSymbol *symbol = *slot = NEW(link->arena, ScriptSymbol);
        symbol->name = name;
        VEC_PUSH(link->arena, &layout->symbols, symbol);
    }
    return *slot;
}

static ScriptSymbol *find_script_symbol(const Link *link, const char *name)
{
    return name_map_get(&link->layout->symbols_by_name, name, strlen(name));
}

// ---- Walking the script ----

typedef struct {
    void (*assignment)(Link *link, const Step *step, const PlannedSection *section);
    void (*expression)(Link *link, const Expression *expression); // all that no symbol is assigned from
} Visitor;

static void visit_expressions(Link *link, const Visitor *visitor, const Expression *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (list[i] && visitor->expression)
            visitor->expression(link, list[i]);
}

#define VISIT(link, visitor, ...)                                                                            \
    visit_expressions(link, visitor, (const Expression *[]){__VA_ARGS__},                                    \
                      COUNT_OF(((const Expression *[]){__VA_ARGS__})))

static void visit_step(Link *link, const Visitor *visitor, const Step *step, const PlannedSection *section)
{
    const Statement *statement = step->statement;
    if (step->kind == STEP_ASSIGN && step->symbol)
        visitor->assignment(link, step, section);
    else if (step->kind == STEP_ASSIGN)
        VISIT(link, visitor, statement->assignment.value);
    else if (step->kind == STEP_ASSERT)
        VISIT(link, visitor, statement->assertion);
    else if (step->kind == STEP_FILL)
        VISIT(link, visitor, statement->fill.value);
    else if (step->kind == STEP_DATA && statement->kind == STATEMENT_DATA)
        VISIT(link, visitor, statement->data.value);
}

static void visit_section(Link *link, const Visitor *visitor, const PlannedSection *section)
{
    const SectionDescription *own = section->description;
    const Overlay *overlay = section->overlay;
    if (section->is_disabled || own->discard)
        return;
    VISIT(link, visitor, own->type, own->address, own->load_address, own->alignment, own->subalignment,
          own->placement.fill.value);
    if (overlay)
        VISIT(link, visitor, overlay->address, overlay->load_address, overlay->subalignment,
              overlay->placement.fill.value);
    for (const Step *step = section->steps.first; step; step = step->next)
        visit_step(link, visitor, step, section);
}

static void visit_script(Link *link, const Visitor *visitor)
{
    for (const Step *step = link->layout->plan.first; step; step = step->next) {
        if (step->kind == STEP_SECTION)
            visit_section(link, visitor, step->section);
        else
            visit_step(link, visitor, step, NULL);
    }
    for (uint32_t i = 0; i < link->script->overwrites.count; i++)
        if (!link->layout->sections.items[i]->step)
            visit_section(link, visitor, link->layout->sections.items[i]);
    VEC_EACH (region, &link->script->regions)
        VISIT(link, visitor, region->origin, region->length);
    VEC_EACH (segment, &link->script->segments)
        VISIT(link, visitor, segment->type, segment->load_address, segment->flags);
}

// ---- Before resolution ----

static void declare_quietly(void *context, const Expression *use)
{
    ScriptSymbol *symbol = script_symbol(context, use->name);
    symbol->id = symbol_declare(context, use->name, 0);
    symbol->is_tested |= use->kind == EXPR_DEFINED;
}

// A symbol that the script tests with DEFINED is optional, so it extracts nothing from an archive.
static void declare_as_needed(void *context, const Expression *use)
{
    declare_quietly(context, use);
    if (!script_symbol(context, use->name)->is_tested)
        symbol_declare(context, use->name, FACT_STRONG_REFERENCE | FACT_IN_OBJECT);
}

static void declare_uses(Link *link, const Expression *expression)
{
    expression_visit_symbols(expression, declare_as_needed, link);
}

static void declare_assignment(Link *link, const Step *step, const PlannedSection *section)
{
    const Assignment *assignment = &step->statement->assignment;
    if (assignment->provide) {
        expression_visit_symbols(assignment->value, declare_quietly, link);
        return;
    }
    declare_uses(link, assignment->value);
    bool is_certain = !section || section->description->constraint == CONSTRAINT_NONE;
    step->symbol->id =
        symbol_declare(link, assignment->name, is_certain ? FACT_SCRIPT_DEFINES | FACT_IN_OBJECT : 0);
}

void declare_script_symbols(Link *link)
{
    visit_script(link, &(Visitor){declare_assignment, declare_uses});
}

// ---- During resolution ----

static void declare_provided_uses(Link *link, const Step *step, const PlannedSection *section)
{
    (void)section;
    const Assignment *assignment = &step->statement->assignment;
    if (!assignment->provide || assignment->value->kind == EXPR_DOT || step->symbol->has_declared_uses)
        return;
    SymbolId id = symbol_find(link, assignment->name);
    if (symbol_wants_provider(link, id) && !(link_symbol(link, id)->facts & FACT_SCRIPT_DEFINES)) {
        declare_uses(link, assignment->value);
        step->symbol->has_declared_uses = link->layout->has_new_uses = true;
    }
}

// One PROVIDE may use another.
void layout_want_provided_uses(Link *link)
{
    do {
        link->layout->has_new_uses = false;
        visit_script(link, &(Visitor){declare_provided_uses, NULL});
    } while (link->layout->has_new_uses);
}

// ---- After resolution ----

static const ElfSymbol *object_definition(const Link *link, SymbolId id, const InputFile **file)
{
    const ElfSymbol *definition = id ? symbol_definition(link, id, file) : NULL;
    return definition && (*file)->kind == FILE_OBJECT ? definition : NULL;
}

bool assignment_is_active(const Step *step)
{
    const ScriptSymbol *symbol = step->symbol;
    return !step->statement->assignment.provide || (symbol->is_provided && symbol->provider == step);
}

static void note_assignment(Link *link, const Step *step, const PlannedSection *section)
{
    (void)link;
    (void)section;
    if (!step->statement->assignment.provide)
        step->symbol->is_assigned = true;
    else if (!step->symbol->provider)
        step->symbol->provider = step;
}

static void note_use(void *context, const Expression *use)
{
    if (use->kind == EXPR_SYMBOL)
        find_script_symbol(context, use->name)->is_used = true;
}

static void note_uses(Link *link, const Expression *expression)
{
    expression_visit_symbols(expression, note_use, link);
}

static void note_uses_of_assignment(Link *link, const Step *step, const PlannedSection *section)
{
    note_assignment(link, step, section);
    if (!step->statement->assignment.provide)
        note_uses(link, step->statement->assignment.value);
}

static bool wants_providing(const Link *link, const ScriptSymbol *symbol)
{
    const InputFile *file;
    if (!symbol->provider || symbol->is_assigned || symbol->is_provided || !symbol->id)
        return false;
    return symbol_wants_provider(link, symbol->id) ||
           (symbol->is_used && !object_definition(link, symbol->id, &file) &&
            !symbol_linker_record(link, symbol->id));
}

// One PROVIDE that takes effect may use another.
static void choose_providers(Link *link)
{
    for (bool again = true; again;) {
        again = false;
        VEC_EACH (entry, &link->layout->symbols) {
            ScriptSymbol *symbol = *entry;
            if (wants_providing(link, symbol)) {
                const Expression *value = symbol->provider->statement->assignment.value;
                symbol->is_provided = true;
                note_uses(link, value);
                again |= value->kind != EXPR_DOT;
            }
        }
    }
}

// Notes what an object says of the symbol, before the script's definition takes its place.
static void learn_from_object(Link *link, ScriptSymbol *symbol)
{
    const InputFile *file;
    const ElfSymbol *definition = object_definition(link, symbol->id, &file);
    symbol->is_absolute = !definition || definition->section == SHN_ABS || file->just_symbols;
    if (!definition) {
        const LinkerSymbol *record = symbol_linker_record(link, symbol->id);
        symbol->is_absolute = record && record->absolute;
        // Even an empty GOT is made for whoever names it.
        if (record && symbol->is_used && same_text(symbol->name, got_symbol_name(link->target)))
            symbol_keep(link, symbol->id);
        return;
    }
    symbol->type = (uint8_t)elf_symbol_type(definition);
    symbol->other = definition->other & 0xfc;
    if (!symbol->is_assigned) {
        if (symbol->is_used)
            symbol_keep(link, symbol->id);
        return;
    }
    InputSection *section = symbol_section(link, file, (uint32_t)(definition - file->symbols));
    symbol->replaces_definition = symbol->is_absolute || (section && section->kind != SECTION_MERGE);
    symbol->replaced_section = symbol->is_absolute ? NULL : section;
    symbol->replaced_value = definition->value;
    if (section && symbol->is_used)
        section->traits |= TRAIT_KEEP;
}

// How many times over an expression holds the image's base: 1 for an address, 0 for a size or a number.
static int base_count(const Link *link, const Expression *expression)
{
    const Expression *const *operands = expression->operands;
    switch (expression->kind) {
    case EXPR_DOT:
    case EXPR_ADDR:
    case EXPR_LOADADDR:
    case EXPR_ALIGN_DOT:
    case EXPR_NEXT:
    case EXPR_SEGMENT_START:
    case EXPR_DATA_SEGMENT_ALIGN:
    case EXPR_DATA_SEGMENT_RELRO_END:
    case EXPR_DATA_SEGMENT_END:
        return 1;
    case EXPR_SYMBOL:
        return !find_script_symbol(link, expression->name)->is_absolute;
    case EXPR_NEGATE:
        return -base_count(link, operands[0]);
    case EXPR_ABSOLUTE:
    case EXPR_ALIGN:
        return base_count(link, operands[0]);
    case EXPR_MAX:
    case EXPR_MIN:
        return base_count(link, operands[0]) || base_count(link, operands[1]);
    case EXPR_CONDITIONAL:
        if (operands[0]->kind == EXPR_DEFINED) {
            const ScriptSymbol *tested = find_script_symbol(link, operands[0]->name);
            return base_count(link, operands[tested->is_defined_so_far ? 1 : 2]);
        }
        return base_count(link, operands[1]) || base_count(link, operands[2]);
    case EXPR_CHAIN:
        break;
    default:
        return 0;
    }
    int count = base_count(link, operands[0]);
    for (const ExpressionStep *step = expression->steps; step; step = step->next) {
        int other = base_count(link, step->operand);
        if (step->operation == OPERATOR_ADD)
            count += other;
        else if (step->operation == OPERATOR_SUBTRACT)
            count -= other;
        else if (step->operation == OPERATOR_AND || step->operation == OPERATOR_OR)
            count = count != other; // rounding an address
        else
            count = 0;
    }
    return count;
}

static void describe_assignment(Link *link, const Step *step, const PlannedSection *section)
{
    if (!assignment_is_active(step))
        return;
    const Expression *value = step->statement->assignment.value;
    ScriptSymbol *symbol = step->symbol;
    bool counts_from_section = section && value->kind != EXPR_ABSOLUTE;
    symbol->is_absolute = !counts_from_section && base_count(link, value) != 1;
    symbol->other = value->kind == EXPR_SYMBOL ? find_script_symbol(link, value->name)->other : 0;
    symbol->type = value->kind == EXPR_SYMBOL ? find_script_symbol(link, value->name)->type : STT_NOTYPE;
    symbol->is_defined_so_far = true;
    if (!symbol->record)
        symbol->record = symbol_define_by_linker(link, symbol->id);
    symbol->record->hidden |= step->statement->assignment.hidden;
    symbol->record->absolute = symbol->is_absolute;
    symbol->record->type = symbol->type;
    symbol->record->other = symbol->other;
}

// Relocations are scanned before layout, so whether a symbol moves with the image is told from the form of
// its expression. A symbol may be used above its assignment, so that is repeated until nothing changes.
static void describe_symbols(Link *link)
{
    const Layout *layout = link->layout;
    for (uint32_t round = 0; round <= layout->symbols.count; round++) {
        VEC_EACH (entry, &layout->symbols) {
            ScriptSymbol *symbol = *entry;
            symbol->is_defined_so_far = symbol->is_defined_by_input;
            symbol->was_absolute = symbol->is_absolute;
            symbol->former_type = symbol->type;
        }
        visit_script(link, &(Visitor){describe_assignment, NULL});
        bool changed = false;
        VEC_EACH (entry, &layout->symbols) {
            const ScriptSymbol *symbol = *entry;
            changed |= symbol->is_used &&
                       (symbol->was_absolute != symbol->is_absolute || symbol->former_type != symbol->type);
        }
        if (!changed)
            return;
    }
}

bool layout_define_symbols(Link *link)
{
    Layout *layout = link->layout;
    apply_constraints(link);
    adopt_output_flags(link);
    warn_of_absent_files(link);
    VEC_EACH (entry, &layout->symbols)
        if (!(*entry)->id)
            (*entry)->id = symbol_find(link, (*entry)->name);
    visit_script(link, &(Visitor){note_uses_of_assignment, note_uses});
    choose_providers(link);
    VEC_EACH (entry, &layout->symbols) {
        ScriptSymbol *symbol = *entry;
        const InputFile *file;
        if (!symbol->id)
            continue;
        symbol->is_defined_by_input = symbol_definition(link, symbol->id, &file) != NULL ||
                                      symbol_linker_record(link, symbol->id) != NULL;
        learn_from_object(link, symbol);
    }
    describe_symbols(link);

    return diag_checkpoint(link->worker);
}

// ---- Values ----

static bool value_in_section(const Link *link, ScriptSymbol *symbol, SymbolPlace place, ScriptValue *value)
{
    const Layout *layout = link->layout;
    if (!place.section) {
        *value = (ScriptValue){SCRIPT_ABSOLUTE, .value = place.offset};
        return true;
    }
    if (!layout->runs || !section_is_live(place.section) || place.section->rule >= layout->rules.count)
        return false;
    if (!symbol->has_prefix)
        symbol->prefix = extent_before(link, place.section);
    symbol->has_prefix = true;
    const Rule *rule = &layout->rules.items[place.section->rule];
    uint64_t address = extent_end(symbol->prefix, rule->start) + place.offset;
    *value = (ScriptValue){SCRIPT_RELATIVE, .value = address - rule->owner->output.address,
                           .section = rule->owner};
    return true;
}

// The linker's own symbols get their values only after layout.
static bool linker_symbol_value(const Link *link, ScriptSymbol *symbol, ScriptValue *value)
{
    const char *name = symbol->name;
    bool is_stop = starts_with(name, "__stop_");
    if (is_stop || starts_with(name, "__start_")) {
        const PlannedSection *section = find_planned_section(link->layout, strchr(name + 2, '_') + 1);
        *value = (ScriptValue){SCRIPT_RELATIVE, .value = section && is_stop ? section->output.size : 0,
                               .section = section};
        return section != NULL;
    }
    if (same_text(name, "__ehdr_start")) {
        *value = (ScriptValue){SCRIPT_ABSOLUTE, .from_dot = true, .value = link->image_base};
        return true;
    }
    if (same_text(name, "_DYNAMIC"))
        return value_in_section(link, symbol, (SymbolPlace){link_synthetic(link, SYNTHETIC_DYNAMIC)}, value);
    const GotShape *got = &link->target->got;
    SyntheticKind table = got->counts_from_got || !synthetic_is_live(link, SYNTHETIC_GOT_PLT)
                              ? SYNTHETIC_GOT
                              : SYNTHETIC_GOT_PLT;
    if (!same_text(name, got_symbol_name(link->target)) ||
        !value_in_section(link, symbol, (SymbolPlace){link_synthetic(link, table)}, value))
        return false;
    if (got->bias)
        value->value = got->bias;
    return true;
}

bool script_symbol_value(Link *link, const char *name, ScriptValue *value)
{
    ScriptSymbol *symbol = find_script_symbol(link, name);
    bool is_assigned_above = symbol->assigned_in_pass && symbol->assigned_in_pass == link->layout->pass;
    if (symbol->replaces_definition && !is_assigned_above && symbol == link->layout->symbol_being_assigned)
        return value_in_section(link, symbol, (SymbolPlace){symbol->replaced_section, symbol->replaced_value},
                                value);
    if (symbol->record) {
        *value = symbol->value;
        return is_assigned_above ||
               (symbol->assigned_in_pass && symbol != link->layout->symbol_being_assigned);
    }
    if (symbol_linker_record(link, symbol->id))
        return linker_symbol_value(link, symbol, value);
    SymbolPlace place;
    return symbol_place(link, symbol->id, &place) && value_in_section(link, symbol, place, value);
}

bool script_symbol_is_defined(const Link *link, const char *name)
{
    const ScriptSymbol *symbol = find_script_symbol(link, name);
    return symbol->is_defined_by_input ||
           (symbol->assigned_in_pass && symbol->assigned_in_pass == link->layout->pass);
}

uint64_t script_symbol_address(const ScriptSymbol *symbol)
{
    const PlannedSection *section = symbol->value.kind == SCRIPT_RELATIVE ? symbol->value.section : NULL;
    return symbol->value.value + (section ? section->output.address : 0);
}

static const PlannedSection *home_of(const Link *link, const ScriptSymbol *symbol, uint64_t address)
{
    const PlannedSection *section = symbol->value.kind == SCRIPT_RELATIVE ? symbol->value.section : NULL;
    // In an image that moves, what was told to the relocation scan must hold.
    if (link->is_pic ? symbol->record->absolute : !section && !symbol->value.from_dot)
        return NULL;
    if (section && section->is_kept && !is_hollow(section))
        return section;
    if (!section)
        section = symbol->follows;
    if (!section && link->layout->sections.count)
        section = link->layout->sections.items[0];
    return section ? section_near(section, address) : NULL;
}

void finish_script_symbols(Link *link)
{
    VEC_EACH (entry, &link->layout->symbols) {
        const ScriptSymbol *symbol = *entry;
        if (!symbol->record)
            continue;
        uint64_t address = script_symbol_address(symbol);
        const PlannedSection *home = home_of(link, symbol, address);
        symbol->record->address = address;
        symbol->record->output = home ? home->output.index : 0;
    }
}
