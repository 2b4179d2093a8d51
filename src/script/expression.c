// Evaluation follows "The Section of an Expression" in GNU ld's manual.
#include "script/expression.h"

// `from_dot` belongs to the whole expression: using the location counter sets it, and any later conversion
// to an absolute address clears it.
typedef struct {
    Evaluator *evaluator;
    bool from_dot;
} Evaluation;

static bool evaluate(Evaluation *evaluation, const Expression *expression, ScriptValue *result);

PRINTF_LIKE(3, 4)
COLD static bool fail(Evaluator *evaluator, ScriptPosition position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    evaluator->error = arena_vformat(evaluator->arena, format, arguments);
    evaluator->error_position = position;
    va_end(arguments);
    return false;
}

static ScriptValue number(uint64_t value)
{
    return (ScriptValue){.kind = SCRIPT_NUMBER, .value = value};
}

static ScriptValue absolute(uint64_t value)
{
    return (ScriptValue){.kind = SCRIPT_ABSOLUTE, .value = value};
}

static ScriptValue relative(const void *section, uint64_t offset)
{
    return (ScriptValue){.kind = SCRIPT_RELATIVE, .value = offset, .section = section};
}

// Outside output sections, plain numbers and absolute addresses are all addresses; inside, all numbers.
static ScriptValue plain(const Evaluator *evaluator, uint64_t value)
{
    return evaluator->section || evaluator->sane ? number(value) : absolute(value);
}

uint64_t script_value_absolute(const Evaluator *evaluator, ScriptValue value)
{
    if (value.kind != SCRIPT_RELATIVE)
        return value.value;
    return evaluator->callbacks->section_address(evaluator->context, value.section) + value.value;
}

static ScriptValue make_absolute(Evaluation *evaluation, ScriptValue value)
{
    evaluation->from_dot = false;
    return absolute(script_value_absolute(evaluation->evaluator, value));
}

// An address as the location counter would give it.
static ScriptValue here(Evaluation *evaluation, uint64_t address)
{
    const Evaluator *evaluator = evaluation->evaluator;
    evaluation->from_dot = true;
    if (!evaluator->section)
        return absolute(address);
    return relative(evaluator->section,
                    address - script_value_absolute(evaluator, relative(evaluator->section, 0)));
}

// Scripts may align to any multiple, not only to a power of two.
static uint64_t round_up(uint64_t value, uint64_t multiple)
{
    return multiple <= 1 ? value : (value + multiple - 1) / multiple * multiple;
}

// Puts two operands on one base, and returns a value of the kind that their result has by default.
static ScriptValue reconcile(Evaluation *evaluation, ScriptValue *left, ScriptValue *right)
{
    if (right->kind == SCRIPT_NUMBER)
        return *left;
    if (left->kind != SCRIPT_NUMBER && left->section != right->section) {
        *left = make_absolute(evaluation, *left);
        *right = make_absolute(evaluation, *right);
    }
    return *right;
}

// Division is signed, and everything else unsigned. A shift uses the low six bits of its count.
static uint64_t calculate(Operator operation, uint64_t left, uint64_t right)
{
    switch (operation) {
    case OPERATOR_MULTIPLY:
        return left * right;
    case OPERATOR_DIVIDE:
        return right == UINT64_MAX ? 0 - left : (uint64_t)((int64_t)left / (int64_t)right);
    case OPERATOR_REMAINDER:
        return right == UINT64_MAX ? 0 : (uint64_t)((int64_t)left % (int64_t)right);
    case OPERATOR_ADD:
        return left + right;
    case OPERATOR_SUBTRACT:
        return left - right;
    case OPERATOR_SHIFT_LEFT:
        return left << (right & 63);
    case OPERATOR_SHIFT_RIGHT:
        return left >> (right & 63);
    case OPERATOR_LESS:
        return left < right;
    case OPERATOR_LESS_OR_EQUAL:
        return left <= right;
    case OPERATOR_GREATER:
        return left > right;
    case OPERATOR_GREATER_OR_EQUAL:
        return left >= right;
    case OPERATOR_EQUAL:
        return left == right;
    case OPERATOR_NOT_EQUAL:
        return left != right;
    case OPERATOR_AND:
        return left & right;
    case OPERATOR_XOR:
        return left ^ right;
    case OPERATOR_OR:
        return left | right;
    case OPERATOR_LOGICAL_AND:
        return left && right;
    case OPERATOR_LOGICAL_OR:
        break;
    }
    return left || right;
}

static bool gives_truth(Operator operation)
{
    return (operation >= OPERATOR_LESS && operation <= OPERATOR_NOT_EQUAL) ||
           operation >= OPERATOR_LOGICAL_AND;
}

// An offset of zero may yet turn out to be a true address, so only the right operand can settle that.
static bool is_decided(Operator operation, ScriptValue left)
{
    if (operation == OPERATOR_LOGICAL_AND)
        return !left.value && left.kind != SCRIPT_RELATIVE;
    return operation == OPERATOR_LOGICAL_OR && left.value;
}

static bool apply_step(Evaluation *evaluation, const ExpressionStep *step, ScriptValue *value)
{
    ScriptValue left = *value, right;
    if (is_decided(step->operation, left)) {
        *value = number(left.value != 0);
        return true;
    }
    if (!evaluate(evaluation, step->operand, &right))
        return false;
    *value = reconcile(evaluation, &left, &right);
    if (!right.value && (step->operation == OPERATOR_DIVIDE || step->operation == OPERATOR_REMAINDER))
        return fail(evaluation->evaluator, step->position, "division by zero");
    value->value = calculate(step->operation, left.value, right.value);
    if (gives_truth(step->operation))
        *value = number(value->value);
    else if (left.kind == right.kind)
        *value = plain(evaluation->evaluator, value->value);
    return true;
}

static bool evaluate_symbol(Evaluator *evaluator, const Expression *use, ScriptValue *result)
{
    ScriptValue value = {0};
    if (!evaluator->callbacks->symbol(evaluator->context, use->name, &value))
        return fail(evaluator, use->position, "undefined symbol: %s (in an expression)", use->name);
    *result =
        value.kind == SCRIPT_RELATIVE ? relative(value.section, value.value) : plain(evaluator, value.value);
    return true;
}

static bool evaluate_section_function(Evaluation *evaluation, const Expression *call, ScriptValue *result)
{
    Evaluator *evaluator = evaluation->evaluator;
    ScriptSectionFacts facts = {0};
    if (!evaluator->callbacks->section(evaluator->context, call->name, &facts))
        return fail(evaluator, call->position, "undefined section '%s' in an expression", call->name);
    if (call->kind == EXPR_ADDR)
        *result = facts.handle ? relative(facts.handle, 0) : absolute(facts.address);
    else if (call->kind == EXPR_LOADADDR)
        *result = make_absolute(evaluation, absolute(facts.load_address));
    else
        *result = number(call->kind == EXPR_SIZEOF ? facts.size : facts.alignment);
    return true;
}

static bool evaluate_region_function(Evaluation *evaluation, const Expression *call, ScriptValue *result)
{
    Evaluator *evaluator = evaluation->evaluator;
    uint64_t origin = 0, length = 0;
    if (!evaluator->callbacks->region(evaluator->context, call->name, &origin, &length))
        return fail(evaluator, call->position, "undefined memory region '%s' in an expression", call->name);
    *result = call->kind == EXPR_ORIGIN ? here(evaluation, origin) : number(length);
    return true;
}

static bool evaluate_term(Evaluation *evaluation, const Expression *term, ScriptValue *result)
{
    Evaluator *evaluator = evaluation->evaluator;
    const EvaluatorCallbacks *callbacks = evaluator->callbacks;
    switch (term->kind) {
    case EXPR_NUMBER:
        *result = plain(evaluator, term->number);
        return true;
    case EXPR_DOT:
        *result = here(evaluation, evaluator->dot);
        return true;
    case EXPR_SIZEOF_HEADERS:
        *result = number(callbacks->sizeof_headers(evaluator->context));
        return true;
    case EXPR_MAX_PAGE_SIZE:
        *result = number(callbacks->max_page_size(evaluator->context));
        return true;
    case EXPR_COMMON_PAGE_SIZE:
        *result = number(callbacks->common_page_size(evaluator->context));
        return true;
    case EXPR_DEFINED:
        *result = number(callbacks->is_defined(evaluator->context, term->name));
        return true;
    case EXPR_SYMBOL:
        return evaluate_symbol(evaluator, term, result);
    case EXPR_ORIGIN:
    case EXPR_LENGTH:
        return evaluate_region_function(evaluation, term, result);
    default:
        return evaluate_section_function(evaluation, term, result);
    }
}

// `value` holds the operand, and then the result.
static bool apply_unary(Evaluation *evaluation, const Expression *call, ScriptValue *value)
{
    Evaluator *evaluator = evaluation->evaluator;
    uint64_t operand = value->value, address = 0;
    switch (call->kind) {
    case EXPR_NEGATE:
        value->value = 0 - operand;
        break;
    case EXPR_COMPLEMENT:
        value->value = ~operand;
        break;
    case EXPR_NOT:
        value->value = !operand;
        break;
    case EXPR_ABSOLUTE:
        *value = make_absolute(evaluation, *value);
        break;
    case EXPR_ALIGN_DOT:
        *value = here(evaluation, round_up(evaluator->dot, operand));
        break;
    case EXPR_NEXT:
        *value = absolute(round_up(evaluator->dot, make_absolute(evaluation, *value).value));
        break;
    case EXPR_LOG2CEIL:
        *value = number(operand <= 1 ? 0 : 64 - (uint64_t)__builtin_clzll(operand - 1));
        break;
    case EXPR_DATA_SEGMENT_END:
        *value = absolute(evaluator->callbacks->data_segment_end(evaluator->context,
                                                                 script_value_absolute(evaluator, *value)));
        break;
    case EXPR_SEGMENT_START:
        if (!evaluator->callbacks->segment_start(evaluator->context, call->name, &address))
            address = operand;
        *value = here(evaluation, address);
        break;
    default: // EXPR_ASSERT
        if (!operand && evaluator->check_assertions)
            return fail(evaluator, call->position, "%s", call->name);
    }
    return true;
}

static ScriptValue apply_binary(Evaluation *evaluation, ExpressionKind function, ScriptValue left,
                                ScriptValue right)
{
    const Evaluator *evaluator = evaluation->evaluator;
    if (function == EXPR_DATA_SEGMENT_ALIGN || function == EXPR_DATA_SEGMENT_RELRO_END) {
        uint64_t (*callback)(void *, uint64_t, uint64_t) = function == EXPR_DATA_SEGMENT_ALIGN
                                                               ? evaluator->callbacks->data_segment_align
                                                               : evaluator->callbacks->data_segment_relro_end;
        return absolute(callback(evaluator->context, script_value_absolute(evaluator, left),
                                 script_value_absolute(evaluator, right)));
    }
    ScriptValue result = reconcile(evaluation, &left, &right);
    result.value = function == EXPR_MAX   ? max_u64(left.value, right.value)
                   : function == EXPR_MIN ? min_u64(left.value, right.value)
                                          : round_up(left.value, right.value);
    return result;
}

static bool evaluate(Evaluation *evaluation, const Expression *expression, ScriptValue *result)
{
    const Expression *const *operands = expression->operands;
    if (!operands[0])
        return evaluate_term(evaluation, expression, result);
    if (!evaluate(evaluation, operands[0], result))
        return false;
    if (expression->kind == EXPR_CONDITIONAL)
        return evaluate(evaluation, operands[result->value ? 1 : 2], result);
    if (expression->kind == EXPR_CHAIN) {
        for (const ExpressionStep *step = expression->steps; step; step = step->next)
            if (!apply_step(evaluation, step, result))
                return false;
        return true;
    }
    if (!operands[1])
        return apply_unary(evaluation, expression, result);
    ScriptValue right;
    if (!evaluate(evaluation, operands[1], &right))
        return false;
    *result = apply_binary(evaluation, expression->kind, *result, right);
    return true;
}

bool expression_evaluate(Evaluator *evaluator, const Expression *expression, ScriptValue *result)
{
    Evaluation evaluation = {evaluator, false};
    bool succeeded = evaluate(&evaluation, expression, result);
    if (!succeeded)
        *result = number(0);
    if (evaluation.from_dot && result->kind == SCRIPT_NUMBER && !evaluator->section)
        result->kind = SCRIPT_ABSOLUTE;
    result->from_dot = evaluation.from_dot && result->kind == SCRIPT_ABSOLUTE;
    return succeeded;
}

bool expression_evaluate_absolute(Evaluator *evaluator, const Expression *expression, uint64_t *result)
{
    ScriptValue value;
    bool succeeded = expression_evaluate(evaluator, expression, &value);
    *result = script_value_absolute(evaluator, value);
    return succeeded;
}

void expression_visit_symbols(const Expression *expression, SymbolVisitor visit, void *context)
{
    if (!expression)
        return;
    if (expression->kind == EXPR_SYMBOL || expression->kind == EXPR_DEFINED)
        visit(context, expression);
    for (size_t i = 0; i < COUNT_OF(expression->operands); i++)
        expression_visit_symbols(expression->operands[i], visit, context);
    if (expression->kind == EXPR_CHAIN)
        for (const ExpressionStep *step = expression->steps; step; step = step->next)
            expression_visit_symbols(step->operand, visit, context);
}
