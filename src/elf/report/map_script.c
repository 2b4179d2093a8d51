// Script statements as a link map spells them: constants folded, and every operation in parentheses.
#include "elf/report/map_parts.h"

#include <inttypes.h>

static const char operators[][3] = {
    [OPERATOR_MULTIPLY] = "*",
    [OPERATOR_DIVIDE] = "/",
    [OPERATOR_REMAINDER] = "%",
    [OPERATOR_ADD] = "+",
    [OPERATOR_SUBTRACT] = "-",
    [OPERATOR_SHIFT_LEFT] = "<<",
    [OPERATOR_SHIFT_RIGHT] = ">>",
    [OPERATOR_LESS] = "<",
    [OPERATOR_LESS_OR_EQUAL] = "<=",
    [OPERATOR_GREATER] = ">",
    [OPERATOR_GREATER_OR_EQUAL] = ">=",
    [OPERATOR_EQUAL] = "==",
    [OPERATOR_NOT_EQUAL] = "!=",
    [OPERATOR_AND] = "&",
    [OPERATOR_XOR] = "^",
    [OPERATOR_OR] = "|",
    [OPERATOR_LOGICAL_AND] = "&&",
    [OPERATOR_LOGICAL_OR] = "||",
};

static const char keywords[][28] = {
    [EXPR_DOT] = ".",
    [EXPR_SIZEOF_HEADERS] = "SIZEOF_HEADERS",
    [EXPR_MAX_PAGE_SIZE] = "CONSTANT (MAXPAGESIZE)",
    [EXPR_COMMON_PAGE_SIZE] = "CONSTANT (COMMONPAGESIZE)",
    [EXPR_DEFINED] = "DEFINED",
    [EXPR_ADDR] = "ADDR",
    [EXPR_LOADADDR] = "LOADADDR",
    [EXPR_SIZEOF] = "SIZEOF",
    [EXPR_ALIGNOF] = "ALIGNOF",
    [EXPR_ORIGIN] = "ORIGIN",
    [EXPR_LENGTH] = "LENGTH",
    [EXPR_NEGATE] = "-",
    [EXPR_COMPLEMENT] = "~",
    [EXPR_NOT] = "!",
    [EXPR_ABSOLUTE] = "ABSOLUTE",
    [EXPR_ALIGN_DOT] = "ALIGN",
    [EXPR_NEXT] = "NEXT",
    [EXPR_LOG2CEIL] = "LOG2CEIL",
    [EXPR_DATA_SEGMENT_END] = "DATA_SEGMENT_END",
    [EXPR_SEGMENT_START] = "SEGMENT_START",
    [EXPR_ASSERT] = "ASSERT",
    [EXPR_ALIGN] = "ALIGN",
    [EXPR_MAX] = "MAX",
    [EXPR_MIN] = "MIN",
    [EXPR_DATA_SEGMENT_ALIGN] = "DATA_SEGMENT_ALIGN",
    [EXPR_DATA_SEGMENT_RELRO_END] = "DATA_SEGMENT_RELRO_END",
};

bool is_constant_expression(const Expression *expression)
{
    switch (expression->kind) {
    case EXPR_CHAIN:
        for (const ExpressionStep *step = expression->steps; step; step = step->next)
            if (!is_constant_expression(step->operand))
                return false;
        break;
    case EXPR_NUMBER:
    case EXPR_NEGATE:
    case EXPR_COMPLEMENT:
    case EXPR_NOT:
    case EXPR_LOG2CEIL:
    case EXPR_ALIGN:
    case EXPR_MAX:
    case EXPR_MIN:
    case EXPR_CONDITIONAL:
        break;
    default:
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(expression->operands) && expression->operands[i]; i++)
        if (!is_constant_expression(expression->operands[i]))
            return false;
    return true;
}

static bool fold(Printer *out, const Expression *expression, Expression *number)
{
    ScriptValue value;
    if (!is_constant_expression(expression) ||
        !expression_evaluate(&(Evaluator){.arena = out->arena}, expression, &value))
        return false;
    *number = (Expression){EXPR_NUMBER, .number = value.value};
    return true;
}

static void put_chain(Printer *out, const Expression *chain)
{
    Expression first = *chain->operands[0];
    const ExpressionStep *rest = chain->steps;
    for (; rest; rest = rest->next) {
        ExpressionStep step = {rest->operation, rest->position, rest->operand};
        if (!fold(out, &(Expression){EXPR_CHAIN, .steps = &step, .operands = {&first}}, &first))
            break;
    }
    for (const ExpressionStep *step = rest; step; step = step->next)
        put(out, "(");
    put_expression(out, &first);
    for (const ExpressionStep *step = rest; step; step = step->next) {
        put_format(out, " %s ", operators[step->operation]);
        put_expression(out, step->operand);
        put(out, ")");
    }
}

static void put_call(Printer *out, const Expression *call)
{
    put_format(out, "%s (", keywords[call->kind]);
    if (call->kind == EXPR_SEGMENT_START)
        put_format(out, "\"%s\", ", call->name);
    if (call->operands[0])
        put_expression(out, call->operands[0]);
    else
        put(out, call->name);
    if (call->operands[1]) {
        put(out, ", ");
        put_expression(out, call->operands[1]);
    }
    if (call->kind == EXPR_ASSERT)
        put_format(out, ", %s", call->name);
    put(out, ")");
}

void put_expression(Printer *out, const Expression *expression)
{
    Expression number;
    if (fold(out, expression, &number)) {
        put_format(out, "0x%" PRIx64, number.number);
    } else if (expression->kind == EXPR_CHAIN) {
        put_chain(out, expression);
    } else if (expression->kind == EXPR_CONDITIONAL) {
        put_expression(out, expression->operands[0]);
        put(out, "?");
        put_expression(out, expression->operands[1]);
        put(out, ":");
        put_expression(out, expression->operands[2]);
    } else if (expression->kind >= EXPR_DEFINED) {
        put_call(out, expression);
    } else {
        put(out, expression->kind == EXPR_SYMBOL ? expression->name : keywords[expression->kind]);
    }
}

void put_assignment(Printer *out, const Assignment *assignment)
{
    put_format(out, "%s%s = ", assignment->provide ? "PROVIDE (" : "",
               assignment->name ? assignment->name : ".");
    put_expression(out, assignment->value);
    put(out, assignment->provide ? ")" : "");
}

// ---- Input section descriptions ----

static void put_exclusions(Printer *out, const FilePatternList *excluded)
{
    if (!excluded->count)
        return;
    put(out, "EXCLUDE_FILE(");
    for (uint32_t i = excluded->count; i--;)
        put_format(out, "%s%s", excluded->items[i].text, i ? " " : ") ");
}

static void put_sorted_pattern(Printer *out, SortKey outer, SortKey inner, bool reverse,
                               const FilePatternList *excluded, const char *pattern)
{
    static const char sorts[][24] = {
        [SORT_NONE] = "SORT_NONE(",
        [SORT_BY_NAME] = "SORT_BY_NAME(",
        [SORT_BY_ALIGNMENT] = "SORT_BY_ALIGNMENT(",
        [SORT_BY_INIT_PRIORITY] = "SORT_BY_INIT_PRIORITY(",
    };
    put_format(out, "%s%s%s", sorts[outer], sorts[inner], reverse ? "REVERSE(" : "");
    put_exclusions(out, excluded);
    put_format(out, "%s%.*s", pattern, (outer != SORT_UNSPECIFIED) + (inner != SORT_UNSPECIFIED) + reverse,
               ")))");
}

void put_input_rule(Printer *out, const InputRule *rule)
{
    put_exclusions(out, &rule->excluded);
    put_sorted_pattern(out, rule->sort_files ? SORT_BY_NAME : SORT_UNSPECIFIED, SORT_UNSPECIFIED,
                       rule->reverse_files, &(FilePatternList){0}, rule->file.text);
    put(out, "(");
    VEC_EACH (pattern, &rule->sections) {
        put(out, pattern == rule->sections.items ? "" : " ");
        put_sorted_pattern(out, pattern->sort, pattern->then_sort, pattern->reverse, &pattern->excluded,
                           pattern->text);
    }
    put(out, ")");
}
