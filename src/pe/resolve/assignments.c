// --defsym. A PE link takes the values that are known before layout: a constant, or a symbol plus or minus
// one.
#include "pe/resolve/resolve.h"
#include "pe/resolve/symbols.h"
#include "script/script.h"

static void want_operand(void *link, const Expression *use)
{
    pe_want(link, use->name);
}

bool pe_declare_assignments(PeLink *link)
{
    Script *script = link->resolver->assignments = NEW(link->arena, Script);
    VEC_EACH (input, &link->options->inputs)
        if (input->kind == INPUT_DEFSYM && !script_parse_defsym(link->worker, script, input->name))
            return false;
    VEC_EACH (statement, &script->statements) {
        if (!statement->assignment.name)
            return script_error(link->worker, statement->position, "a Windows link has no location counter");
        PeSymbolId id = pe_declare(link, statement->assignment.name);
        pe_symbol(link, id)->claim = PE_LINKER_CLAIM;
        expression_visit_symbols(statement->assignment.value, want_operand, link);
    }
    return true;
}

typedef struct {
    PeSection *section;
    uint64_t value;
} Value;

static bool is_plain(const Expression *expression)
{
    if (expression->kind == EXPR_CHAIN) {
        bool are_plain = is_plain(expression->operands[0]);
        for (const ExpressionStep *step = expression->steps; step; step = step->next)
            are_plain = are_plain && is_plain(step->operand);
        return are_plain;
    }
    if (expression->kind == EXPR_NEGATE || expression->kind == EXPR_COMPLEMENT)
        return is_plain(expression->operands[0]);
    return expression->kind == EXPR_NUMBER;
}

static bool evaluate(PeLink *link, const Expression *expression, Value *result)
{
    Worker *worker = link->worker;
    if (is_plain(expression)) {
        Evaluator evaluator = {&(EvaluatorCallbacks){0}, link, link->arena};
        *result = (Value){0};
        return expression_evaluate_absolute(&evaluator, expression, &result->value) ||
               script_error(worker, evaluator.error_position, "%s", evaluator.error);
    }
    if (expression->kind == EXPR_SYMBOL) {
        PeSymbolId id = pe_find(link, expression->name);
        pe_settle_alias(link, id);
        const PeSymbol *symbol = pe_symbol(link, id);
        *result = (Value){symbol->section, symbol->value};
        if (symbol->kind == PE_SYMBOL_IMPORTED || (symbol->facts & PE_FACT_AUTO_IMPORT))
            return script_error(worker, expression->position, "%s is imported, so it has no value yet",
                                expression->name);
        return symbol->kind == PE_SYMBOL_IN_SECTION || symbol->kind == PE_SYMBOL_ABSOLUTE ||
               script_error(worker, expression->position,
                            symbol->claim == PE_LINKER_CLAIM ? "%s has no value yet; put its --defsym first"
                                                             : "undefined symbol: %s",
                            expression->name);
    }
    bool is_supported = expression->kind == EXPR_CHAIN;
    if (is_supported && !evaluate(link, expression->operands[0], result))
        return false;
    for (const ExpressionStep *step = expression->steps; is_supported && step; step = step->next) {
        Value term;
        if (!evaluate(link, step->operand, &term))
            return false;
        bool adds = step->operation == OPERATOR_ADD;
        is_supported =
            adds ? !term.section || !result->section : step->operation == OPERATOR_SUBTRACT && !term.section;
        *result = (Value){result->section ? result->section : term.section,
                          result->value + (adds ? term.value : -term.value)};
    }
    return is_supported ||
           script_error(worker, expression->position,
                        "in a Windows link this must be a constant, or a symbol plus or minus one");
}

void pe_apply_assignments(PeLink *link)
{
    const StatementList *statements = &link->resolver->assignments->statements;
    VEC_EACH (statement, statements) {
        const Expression *expression = statement->assignment.value;
        PeSymbolId id = pe_find(link, statement->assignment.name);
        Value value;
        PeSymbolId target = expression->kind == EXPR_SYMBOL ? pe_find(link, expression->name) : 0;
        // An alias may be of an import, too, or of a name that a later assignment defines.
        if (pe_is_defined(link, target)) {
            PeSymbolKind kind = pe_symbol(link, target)->kind;
            pe_define_alias(link, id, target);
            VEC_PUSH(link->arena, &link->resolver->own_symbols, id);
            // A value that the target has now must not change with a later assignment to it.
            if (kind == PE_SYMBOL_IN_SECTION || kind == PE_SYMBOL_ABSOLUTE)
                pe_settle_alias(link, id);
        } else if (evaluate(link, expression, &value)) {
            pe_define(link, id, value.section, value.value);
        }
    }
}
