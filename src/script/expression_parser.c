// The syntax of expressions, and of the statements that are little more than one.
#include "script/parser.h"

#include <ctype.h>

static const Keyword functions[] = {
    {"ALIGN", EXPR_ALIGN_DOT},
    {"ABSOLUTE", EXPR_ABSOLUTE},
    {"ADDR", EXPR_ADDR},
    {"ALIGNOF", EXPR_ALIGNOF},
    {"ASSERT", EXPR_ASSERT},
    {"BLOCK", EXPR_ALIGN_DOT},
    {"CONSTANT", EXPR_MAX_PAGE_SIZE},
    {"DATA_SEGMENT_ALIGN", EXPR_DATA_SEGMENT_ALIGN},
    {"DATA_SEGMENT_END", EXPR_DATA_SEGMENT_END},
    {"DATA_SEGMENT_RELRO_END", EXPR_DATA_SEGMENT_RELRO_END},
    {"DEFINED", EXPR_DEFINED},
    {"LENGTH", EXPR_LENGTH},
    {"LOADADDR", EXPR_LOADADDR},
    {"LOG2CEIL", EXPR_LOG2CEIL},
    {"MAX", EXPR_MAX},
    {"MIN", EXPR_MIN},
    {"NEXT", EXPR_NEXT},
    {"ORIGIN", EXPR_ORIGIN},
    {"SEGMENT_START", EXPR_SEGMENT_START},
    {"SIZEOF", EXPR_SIZEOF},
    {"", 0},
};

static Expression *new_expression(Parser *parser, ExpressionKind kind, ScriptPosition position)
{
    Expression *expression = NEW(parser->arena, Expression);
    expression->kind = kind;
    expression->position = position;
    return expression;
}

static Expression *new_number(Parser *parser, uint64_t number, ScriptPosition position)
{
    Expression *expression = new_expression(parser, EXPR_NUMBER, position);
    expression->number = number;
    return expression;
}

static Expression *new_reference(Parser *parser, Word name, ScriptPosition position)
{
    if (word_is(name, "."))
        return new_expression(parser, EXPR_DOT, position);
    Expression *expression = new_expression(parser, EXPR_SYMBOL, position);
    expression->name = word_text(&parser->lexer, name);
    return expression;
}

enum { NOT_A_DIGIT = 16 };

static unsigned digit_value(char byte)
{
    if (byte >= '0' && byte <= '9')
        return (unsigned)(byte - '0');
    char lower = (char)(byte | 0x20);
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10) : NOT_A_DIGIT;
}

typedef enum { NUMBER_VALID, NUMBER_MALFORMED, NUMBER_TOO_LARGE } NumberStatus;

static NumberStatus read_digits(const char *next, const char *end, unsigned base, uint64_t *number)
{
    NumberStatus status = next < end ? NUMBER_VALID : NUMBER_MALFORMED;
    for (*number = 0; next < end; next++) {
        unsigned digit = digit_value(*next);
        if (digit >= base)
            return NUMBER_MALFORMED;
        if (__builtin_mul_overflow(*number, base, number) || __builtin_add_overflow(*number, digit, number))
            status = NUMBER_TOO_LARGE;
    }
    return status;
}

static size_t hexadecimal_prefix_size(Word word)
{
    if (word.size > 2 && word.text[0] == '0' && (word.text[1] | 0x20) == 'x')
        return 2;
    return word.size > 1 && word.text[0] == '$';
}

// A number has a prefix (0x, $ or 0) and perhaps a scale (K or M), or else a suffix that gives its base.
static NumberStatus read_number(Word word, uint64_t *number)
{
    const char *end = word.text + word.size;
    char last = (char)(end[-1] | 0x20);
    size_t prefix = hexadecimal_prefix_size(word);
    unsigned suffix_base = last == 'h' || last == 'x' ? 16
                           : last == 'd'              ? 10
                           : last == 'o'              ? 8
                           : last == 'b'              ? 2
                                                      : 0;
    if (suffix_base && !prefix)
        return read_digits(word.text, end - 1, suffix_base, number);
    uint64_t scale = last == 'k' ? KIB : last == 'm' ? MIB : 1;
    unsigned base = prefix ? 16 : word.text[0] == '0' ? 8 : 10;
    NumberStatus status = read_digits(word.text + prefix, end - (scale > 1), base, number);
    return status == NUMBER_VALID && __builtin_mul_overflow(*number, scale, number) ? NUMBER_TOO_LARGE
                                                                                    : status;
}

// Unlike a symbol, a number ends at a `/`, so `8/2` is a division.
static Word peek_number(const Lexer *lexer)
{
    uint32_t size = 0;
    while (isalnum((uint8_t)lexer_peek(lexer, size)))
        size++;
    return (Word){lexer->next, size, false};
}

static const Expression *parse_number(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Expression *expression = new_number(parser, 0, lexer_position(lexer));
    Word word = peek_number(lexer);
    NumberStatus status = read_number(word, &expression->number);
    if (status != NUMBER_VALID)
        lexer_fail(lexer, expression->position, "'%s' %s", word_text(lexer, word),
                   status == NUMBER_MALFORMED ? "is not a valid number" : "does not fit in 64 bits");
    lexer_skip_word(lexer, word);
    return expression;
}

static const char *parse_argument_name(Parser *parser, const char *what)
{
    return parse_name(parser, WORD_NAME, what).text;
}

static void parse_arguments(Parser *parser, Word function, Expression *call)
{
    Lexer *lexer = &parser->lexer;
    switch (call->kind) {
    case EXPR_MAX_PAGE_SIZE:
        if (lexer_accept_keyword(lexer, "COMMONPAGESIZE"))
            call->kind = EXPR_COMMON_PAGE_SIZE;
        else if (!lexer_accept_keyword(lexer, "MAXPAGESIZE"))
            lexer_fail_expecting(lexer, "MAXPAGESIZE or COMMONPAGESIZE");
        break;
    case EXPR_DEFINED:
        call->name = parse_argument_name(parser, "a symbol");
        break;
    case EXPR_ADDR:
    case EXPR_LOADADDR:
    case EXPR_SIZEOF:
    case EXPR_ALIGNOF:
        call->name = parse_name(parser, WORD_FILE, "an output section").text;
        break;
    case EXPR_ORIGIN:
    case EXPR_LENGTH:
        call->name = parse_argument_name(parser, "a memory region");
        break;
    case EXPR_SEGMENT_START:
        call->name = parse_argument_name(parser, "a segment");
        lexer_expect(lexer, ',');
        call->operands[0] = parse_expression(parser);
        break;
    case EXPR_ASSERT:
        call->operands[0] = parse_expression(parser);
        lexer_expect(lexer, ',');
        call->name = parse_argument_name(parser, "a message");
        break;
    case EXPR_MAX:
    case EXPR_MIN:
    case EXPR_DATA_SEGMENT_ALIGN:
    case EXPR_DATA_SEGMENT_RELRO_END:
        call->operands[0] = parse_expression(parser);
        lexer_expect(lexer, ',');
        call->operands[1] = parse_expression(parser);
        break;
    default:
        call->operands[0] = parse_expression(parser);
        if (word_is(function, "ALIGN") && lexer_accept(lexer, ',')) {
            call->kind = EXPR_ALIGN;
            call->operands[1] = parse_expression(parser);
        }
    }
}

// A symbol, a call, or a number that starts like a symbol, such as `$ff` or `ffh`.
static const Expression *parse_named(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    ScriptPosition position = lexer_position(lexer);
    if (lexer_peek(lexer, 0) == '/')
        lexer_fail_expecting(lexer, "an expression");
    Word word = lexer_expect_word(lexer, WORD_SYMBOL, "an expression");
    const Keyword *function = lexer_peek(lexer, 0) == '(' ? keyword_find(functions, word) : NULL;
    if (function) {
        Expression *call = new_expression(parser, (ExpressionKind)function->value, position);
        lexer_expect(lexer, '(');
        parse_arguments(parser, word, call);
        lexer_expect(lexer, ')');
        return call;
    }
    if (word_is(word, "SIZEOF_HEADERS") || word_is(word, "sizeof_headers"))
        return new_expression(parser, EXPR_SIZEOF_HEADERS, position);
    uint64_t number = 0;
    if (word.size && !word.quoted && read_number(word, &number) == NUMBER_VALID)
        return new_number(parser, number, position);
    return new_reference(parser, word, position);
}

// Every cycle in the grammar passes through here, which bounds the stack for the evaluator too.
static const Expression *parse_nested(Parser *parser, const Expression *(*parse_rule)(Parser *parser))
{
    ScriptPosition position = lexer_position(&parser->lexer);
    if (parser->expression_depth > MAX_EXPRESSION_DEPTH) {
        lexer_fail(&parser->lexer, position, "the expression is nested more than %d levels deep",
                   MAX_EXPRESSION_DEPTH);
        return new_number(parser, 0, position);
    }
    parser->expression_depth++;
    const Expression *expression = parse_rule(parser);
    parser->expression_depth--;
    return expression;
}

static const Expression *parse_operand(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    char first = lexer_peek(lexer, 0);
    if (first >= '0' && first <= '9')
        return parse_number(parser);
    if (first == '(')
        return parse_parenthesized(parser);
    if (lexer_accept(lexer, '+'))
        return parse_nested(parser, parse_operand);
    if (first != '-' && first != '~' && first != '!')
        return parse_named(parser);
    ExpressionKind kind = first == '-' ? EXPR_NEGATE : first == '~' ? EXPR_COMPLEMENT : EXPR_NOT;
    Expression *unary = new_expression(parser, kind, lexer_position(lexer));
    lexer_advance(lexer, 1);
    unary->operands[0] = parse_nested(parser, parse_operand);
    return unary;
}

// The precedence is as in C, and 0 when there is no operator.
typedef struct {
    Operator operation;
    uint8_t size, precedence;
} OperatorToken;

static OperatorToken peek_operator(const Lexer *lexer)
{
    static const OperatorToken none = {0};
    char second = lexer_peek(lexer, 1);
    switch (lexer_peek(lexer, 0)) {
    case '*':
        return (OperatorToken){OPERATOR_MULTIPLY, 1, 10};
    case '/':
        // The next output section's name may come straight after a fill expression.
        if (bytes_start_with((Bytes){(const uint8_t *)lexer->next, (size_t)(lexer->end - lexer->next)},
                             "/DISCARD/"))
            return none;
        return (OperatorToken){OPERATOR_DIVIDE, 1, 10};
    case '%':
        return (OperatorToken){OPERATOR_REMAINDER, 1, 10};
    case '+':
        return (OperatorToken){OPERATOR_ADD, 1, 9};
    case '-':
        return (OperatorToken){OPERATOR_SUBTRACT, 1, 9};
    case '<':
        return second == '<'   ? (OperatorToken){OPERATOR_SHIFT_LEFT, 2, 8}
               : second == '=' ? (OperatorToken){OPERATOR_LESS_OR_EQUAL, 2, 7}
                               : (OperatorToken){OPERATOR_LESS, 1, 7};
    case '>':
        return second == '>'   ? (OperatorToken){OPERATOR_SHIFT_RIGHT, 2, 8}
               : second == '=' ? (OperatorToken){OPERATOR_GREATER_OR_EQUAL, 2, 7}
                               : (OperatorToken){OPERATOR_GREATER, 1, 7};
    case '=':
        return second == '=' ? (OperatorToken){OPERATOR_EQUAL, 2, 6} : none;
    case '!':
        return second == '=' ? (OperatorToken){OPERATOR_NOT_EQUAL, 2, 6} : none;
    case '&':
        return second == '&' ? (OperatorToken){OPERATOR_LOGICAL_AND, 2, 2}
                             : (OperatorToken){OPERATOR_AND, 1, 5};
    case '^':
        return (OperatorToken){OPERATOR_XOR, 1, 4};
    case '|':
        return second == '|' ? (OperatorToken){OPERATOR_LOGICAL_OR, 2, 1}
                             : (OperatorToken){OPERATOR_OR, 1, 3};
    default:
        return none;
    }
}

static ExpressionStep *new_step(Parser *parser, Operator operation)
{
    ExpressionStep *step = NEW(parser->arena, ExpressionStep);
    *step = (ExpressionStep){.operation = operation, .position = lexer_position(&parser->lexer)};
    return step;
}

static Expression *new_chain(Parser *parser, const Expression *first)
{
    Expression *chain = new_expression(parser, EXPR_CHAIN, first->position);
    chain->operands[0] = first;
    return chain;
}

// Takes operators that bind tighter than `precedence`. Each right operand takes those tighter still, so
// what is left applies from left to right and makes a list, not a deep tree.
static const Expression *parse_chain(Parser *parser, uint8_t precedence)
{
    const Expression *first = parse_operand(parser);
    OperatorToken token = peek_operator(&parser->lexer);
    if (token.precedence <= precedence)
        return first;
    Expression *chain = new_chain(parser, first);
    for (const ExpressionStep **link = &chain->steps; token.precedence > precedence;) {
        ExpressionStep *step = new_step(parser, token.operation);
        lexer_advance(&parser->lexer, token.size);
        step->operand = parse_chain(parser, token.precedence);
        *link = step;
        link = &step->next;
        token = peek_operator(&parser->lexer);
    }
    return chain;
}

static const Expression *parse_conditional(Parser *parser)
{
    const Expression *condition = parse_chain(parser, 0);
    if (!lexer_accept(&parser->lexer, '?'))
        return condition;
    Expression *conditional = new_expression(parser, EXPR_CONDITIONAL, condition->position);
    conditional->operands[0] = condition;
    conditional->operands[1] = parse_expression(parser);
    lexer_expect(&parser->lexer, ':');
    conditional->operands[2] = parse_expression(parser);
    return conditional;
}

const Expression *parse_expression(Parser *parser)
{
    return parse_nested(parser, parse_conditional);
}

const Expression *parse_parenthesized(Parser *parser)
{
    lexer_expect(&parser->lexer, '(');
    const Expression *expression = parse_expression(parser);
    lexer_expect(&parser->lexer, ')');
    return expression;
}

const Expression *parse_constant_or_expression(Parser *parser, const Keyword *constants)
{
    Lexer *lexer = &parser->lexer;
    Word word = lexer_peek_word(lexer, WORD_SYMBOL);
    const Keyword *constant = keyword_find(constants, word);
    if (!constant)
        return parse_expression(parser);
    const Expression *number = new_number(parser, constant->value, lexer_position(lexer));
    lexer_skip_word(lexer, word);
    return number;
}

// The bytes of a word that is 0x and digits, or null. An odd count of digits gains a leading zero.
static Bytes hexadecimal_bytes(Arena *arena, Word word)
{
    uint64_t number = 0;
    if (hexadecimal_prefix_size(word) != 2 ||
        read_digits(word.text + 2, word.text + word.size, 16, &number) == NUMBER_MALFORMED)
        return (Bytes){0};
    size_t digits = word.size - 2, size = (digits + 1) / 2;
    uint8_t *bytes = NEW_ARRAY(arena, uint8_t, size);
    for (size_t i = 0; i < digits; i++)
        bytes[size - 1 - i / 2] |= (uint8_t)(digit_value(word.text[word.size - 1 - i]) << (i % 2 * 4));
    return (Bytes){bytes, size};
}

FillPattern parse_fill(Parser *parser)
{
    // A lone number may be wider than any expression, so it is tried first.
    Lexer *lexer = &parser->lexer;
    Word word = peek_number(lexer);
    Bytes bytes = hexadecimal_bytes(parser->arena, word);
    if (bytes.data) {
        lexer_skip_word(lexer, word);
        if (!peek_operator(lexer).precedence && lexer_peek(lexer, 0) != '?')
            return (FillPattern){.bytes = bytes};
        lexer->next = word.text;
    }
    // Whatever its manual says, GNU ld sees the same lone number through parentheses and a unary plus.
    const Expression *value = parse_expression(parser);
    if (value->kind != EXPR_NUMBER)
        return (FillPattern){.value = value};
    Lexer at_number = *lexer;
    at_number.next = (const char *)lexer->source->text.data + value->position.offset;
    bytes = hexadecimal_bytes(parser->arena, peek_number(&at_number));
    return (FillPattern){bytes.data ? NULL : value, bytes};
}

// The operator of `+=` and its kin, without the `=`.
static OperatorToken peek_compound_operator(const Lexer *lexer)
{
    OperatorToken token = peek_operator(lexer);
    bool is_arithmetic = token.operation <= OPERATOR_SHIFT_RIGHT ||
                         (token.operation >= OPERATOR_AND && token.operation <= OPERATOR_OR);
    return is_arithmetic && lexer_peek(lexer, token.size) == '=' ? token : (OperatorToken){0};
}

Assignment parse_assignment(Parser *parser, Word name, ScriptPosition position)
{
    Lexer *lexer = &parser->lexer;
    Assignment assignment = {.name = word_is(name, ".") ? NULL : word_text(lexer, name)};
    if (!name.size)
        lexer_fail(lexer, position, "a symbol's name cannot be empty");
    OperatorToken token = peek_compound_operator(lexer);
    if (!token.precedence) {
        lexer_expect(lexer, '=');
        assignment.value = parse_expression(parser);
        return assignment;
    }
    Expression *chain = new_chain(parser, new_reference(parser, name, position));
    ExpressionStep *step = new_step(parser, token.operation);
    lexer_advance(lexer, token.size + 1U);
    step->operand = parse_expression(parser);
    chain->steps = step;
    assignment.value = chain;
    return assignment;
}

static Assignment parse_wrapped_assignment(Parser *parser, Word keyword)
{
    Lexer *lexer = &parser->lexer;
    lexer_expect(lexer, '(');
    ScriptPosition position = lexer_position(lexer);
    Word name = lexer_expect_word(lexer, WORD_NAME, "a symbol");
    if (word_is(name, "."))
        lexer_fail(lexer, position, "%s cannot set the location counter", word_text(lexer, keyword));
    if (lexer_peek(lexer, 0) != '=' || (name.size && !name.quoted && strchr("+-", name.text[name.size - 1])))
        lexer_fail_expecting(lexer, "a symbol and a plain '='");
    Assignment assignment = parse_assignment(parser, name, position);
    assignment.provide = !word_is(keyword, "HIDDEN");
    assignment.hidden = !word_is(keyword, "PROVIDE");
    lexer_expect(lexer, ')');
    return assignment;
}

bool parse_symbol_statement(Parser *parser, Word word, Statement *statement)
{
    Lexer *lexer = &parser->lexer;
    if (!word_exists(word))
        return false;
    Lexer start = *lexer;
    lexer_skip_word(lexer, word);
    statement->kind = STATEMENT_ASSIGNMENT;
    statement->position = lexer_position(&start);
    if (lexer_peek(lexer, 0) == '=' || peek_compound_operator(lexer).precedence) {
        if (!word.quoted && memchr(word.text, '=', word.size))
            lexer_fail(lexer, statement->position, "put a space before the '=' of an assignment");
        statement->assignment = parse_assignment(parser, word, statement->position);
        if (!lexer_accept(lexer, ','))
            lexer_expect(lexer, ';');
    } else if (word_is(word, "PROVIDE") || word_is(word, "PROVIDE_HIDDEN") || word_is(word, "HIDDEN")) {
        statement->assignment = parse_wrapped_assignment(parser, word);
        lexer_accept(lexer, ',');
    } else if (word_is(word, "ASSERT") && lexer_peek(lexer, 0) == '(') {
        lexer->next = start.next;
        statement->kind = STATEMENT_ASSERT;
        statement->assertion = parse_named(parser);
        lexer_accept(lexer, ',');
    } else if (!lexer->failed) {
        lexer->next = start.next;
        return false;
    }
    return true;
}

void reject_joined_assignment(Parser *parser, Word word)
{
    const char *equals = word.quoted ? NULL : memchr(word.text, '=', word.size);
    if (equals && !memchr(word.text, '/', word.size))
        lexer_fail(&parser->lexer, lexer_position(&parser->lexer),
                   "'%s' is read as one name; put a space before the operator to make it an assignment",
                   word_text(&parser->lexer, word));
}
