#include "script/script.h"

#include "script_support.h"

#include <inttypes.h>

// The link that the expressions see. A section's handle points at its address.
static const uint64_t text_section = 0x1000, data_section = 0x2000;
#define DOT 0x2010

static bool find_symbol(void *context, const char *name, ScriptValue *value)
{
    (void)context;
    if (same_text(name, "t"))
        *value = (ScriptValue){.kind = SCRIPT_RELATIVE, .value = 4, .section = &text_section};
    else if (same_text(name, "d"))
        *value = (ScriptValue){.kind = SCRIPT_RELATIVE, .value = 8, .section = &data_section};
    else
        *value = (ScriptValue){.kind = SCRIPT_ABSOLUTE, .value = 0x50};
    return strlen(name) == 1;
}

static bool is_defined(void *context, const char *name)
{
    return find_symbol(context, name, &(ScriptValue){0});
}

static bool find_section(void *context, const char *name, ScriptSectionFacts *facts)
{
    (void)context;
    *facts = (ScriptSectionFacts){&text_section, text_section, 0x8000, 16, 4};
    return same_text(name, ".text");
}

static uint64_t section_address(void *context, const void *section)
{
    (void)context;
    return *(const uint64_t *)section;
}

static bool find_region(void *context, const char *name, uint64_t *origin, uint64_t *length)
{
    (void)context;
    *origin = 0x4000;
    *length = 0x100;
    return same_text(name, "ram");
}

static uint64_t page_size(void *context)
{
    (void)context;
    return 4096;
}

static bool segment_start(void *context, const char *segment, uint64_t *address)
{
    (void)context;
    *address = 0x7000;
    return same_text(segment, "text-segment");
}

static uint64_t difference(void *context, uint64_t first, uint64_t second)
{
    (void)context;
    return second - first;
}

static const EvaluatorCallbacks callbacks = {
    .symbol = find_symbol,
    .is_defined = is_defined,
    .section = find_section,
    .section_address = section_address,
    .region = find_region,
    .max_page_size = page_size,
    .segment_start = segment_start,
    .data_segment_relro_end = difference,
};

static const Expression *parse(Worker *worker, const char *text)
{
    Script script = {0};
    bool parsed = script_parse_defsym(worker, &script, arena_format(&worker->arena, "x=%s", text));
    return parsed ? script.statements.items[0].assignment.value : NULL;
}

typedef enum { OUTSIDE, INSIDE_DATA, OUTSIDE_SANE } Place;

// The value as text, or the error.
static const char *evaluate(Worker *worker, Place place, const char *text)
{
    const Expression *expression = parse(worker, text);
    if (!expression)
        return take_error(worker);
    Evaluator evaluator = {.callbacks = &callbacks,
                           .arena = &worker->arena,
                           .dot = DOT,
                           .section = place == INSIDE_DATA ? &data_section : NULL,
                           .sane = place == OUTSIDE_SANE,
                           .check_assertions = true};
    ScriptValue value;
    if (!expression_evaluate(&evaluator, expression, &value))
        return script_describe(&worker->arena, evaluator.error_position, evaluator.error);
    const char *base = value.kind == SCRIPT_NUMBER      ? ""
                       : value.kind == SCRIPT_ABSOLUTE  ? (value.from_dot ? "near " : "absolute ")
                       : value.section == &text_section ? "text+"
                                                        : "data+";
    return arena_format(&worker->arena, "%s%" PRIx64, base, value.value);
}

static void numbers_and_functions(void **state)
{
    static const char *const cases[][2] = {
        {"4K + 1m + 0x1K", "101400"},
        {"010 + 10o + 10b + 10d + 10h + $10", "3c"},
        {"0x1b + ffh", "11a"},
        {"8/2", "4"},
        {"-8 / 2", "fffffffffffffffc"},
        {"0x8000000000000000 / -1", "8000000000000000"},
        {"0x8000000000000000 % -1", "0"},
        {"-1 < 1", "0"},
        {"0 ? 1 : 0 ? 2 : 3", "3"},
        {"0 && missing", "0"},
        {"2 || 1 / 0", "1"},
        {"DEFINED(missing) ? missing : DEFINED(t)", "1"},
        {"ALIGN(5, 3) + ALIGN(5, 0)", "b"},
        {"MAX(1, -1) + MIN(2, 3)", "1"},
        {"LOG2CEIL(0) + LOG2CEIL(8) + LOG2CEIL(9)", "7"},
        {"SIZEOF(.text) + ALIGNOF(.text) + LENGTH(ram) + CONSTANT(MAXPAGESIZE)", "1114"},
        {"ASSERT(3, \"no\")", "3"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(evaluate(*state, INSIDE_DATA, cases[i][0]), cases[i][1]);
}

static void the_section_of_a_value(void **state)
{
    // The expression, then its value in each Place.
    static const char *const cases[][4] = {
        {"1", "absolute 1", "1", "1"},
        {"a", "absolute 50", "50", "50"},
        {"t", "text+4", "text+4", "text+4"},
        {"t + 1", "absolute 1005", "text+5", "text+5"},
        {"t + SIZEOF(.text)", "text+14", "text+14", "text+14"},
        {"t - ADDR(.text)", "absolute 4", "4", "4"},
        {"d - t", "absolute 1004", "1004", "1004"},
        {"t > 5", "1", "0", "0"},
        {"MAX(t, d)", "absolute 2008", "absolute 2008", "absolute 2008"},
        {". + 1", "near 2011", "data+11", "near 2011"},
        {"ABSOLUTE(.)", "absolute 2010", "absolute 2010", "absolute 2010"},
        {"ALIGN(0x100)", "near 2100", "data+100", "near 2100"},
        {"NEXT(0x100)", "absolute 2100", "absolute 2100", "absolute 2100"},
        {". + LOADADDR(.text)", "absolute a010", "a010", "a010"},
        {"LOADADDR(.text)", "absolute 8000", "absolute 8000", "absolute 8000"},
        {"ORIGIN(ram)", "near 4000", "data+2000", "near 4000"},
        {"SEGMENT_START(\"text-segment\", 5)", "near 7000", "data+5000", "near 7000"},
        {"SEGMENT_START(\"bss\", 0x3000)", "near 3000", "data+1000", "near 3000"},
        {". - .", "near 0", "0", "near 0"},
        {"DATA_SEGMENT_RELRO_END(8, t)", "absolute ffc", "absolute ffc", "absolute ffc"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (Place place = OUTSIDE; place <= OUTSIDE_SANE; place++)
            assert_string_equal(evaluate(*state, place, cases[i][0]), cases[i][1 + place]);
}

static void mistakes_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"1 + missing", "--defsym:1:7: undefined symbol: missing"},
        {"t/2", "undefined symbol: t/2"},
        {"1 % 0", "1:5: division by zero"},
        {"ADDR(.none)", "undefined section '.none'"},
        {"ORIGIN(rom)", "undefined memory region 'rom'"},
        {"ASSERT(0, \"100%s full\")", "1:3: 100%s full"},
        {"09", "'09' is not a valid number"},
        {"0x10000000000000000", "does not fit in 64 bits"},
        {"1 2", "expected an operator, found '2'"},
        {"", "expected an expression, found the end"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(evaluate(*state, OUTSIDE, cases[i][0]), cases[i][1]);
}

static void depth_is_limited_and_length_is_not(void **state)
{
    Worker *worker = *state;
    const char *deepest = arena_format(&worker->arena, "%s1%s", repeat(worker, "(", MAX_EXPRESSION_DEPTH),
                                       repeat(worker, ")", MAX_EXPRESSION_DEPTH));
    assert_string_equal(evaluate(worker, INSIDE_DATA, deepest), "1");
    assert_contains(evaluate(worker, INSIDE_DATA, arena_format(&worker->arena, "(%s)", deepest)),
                    "128 levels");
    static const char *const openers[] = {"(", "-", "+", "1?", "1?1:", "MAX(1,", "1|1&1+("};
    for (size_t i = 0; i < COUNT_OF(openers); i++)
        assert_contains(evaluate(worker, INSIDE_DATA, repeat(worker, openers[i], 100000)), "128 levels");
    const char *sum = arena_format(&worker->arena, "%s0", repeat(worker, "1*1+", 0x20000));
    assert_string_equal(evaluate(worker, INSIDE_DATA, sum), "20000");
}

static void append_initial(void *context, const Expression *use)
{
    char *initials = context;
    initials[strlen(initials)] = use->name[0];
}

static void symbols_are_visited_in_order(void **state)
{
    char initials[8] = {0};
    expression_visit_symbols(parse(*state, "a + MAX(b, . * c) - SIZEOF(z) ? DEFINED(d) : -e"), append_initial,
                             initials);
    assert_string_equal(initials, "abcde");
}

// A random tree, worked out by C and written with only the parentheses that C's precedence needs.
typedef struct {
    const char *text;
    uint64_t value;
    int precedence;
} Model;

static const char *operand_text(Arena *arena, Model operand, int precedence)
{
    return operand.precedence < precedence ? arena_format(arena, "(%s)", operand.text) : operand.text;
}

static Model random_model(Arena *arena, uint64_t *seed, int depth)
{
    if (!depth || !random_below(seed, 6)) {
        uint64_t value = random_below(seed, 20);
        return (Model){arena_format(arena, "%" PRIu64, value), value, 12};
    }
    Model left = random_model(arena, seed, depth - 1), right = random_model(arena, seed, depth - 1);
    uint64_t a = left.value, b = right.value;
    if (!random_below(seed, 6)) {
        const Model unary[] = {{"-", 0 - a, 11}, {"~", ~a, 11}, {"!", !a, 11}};
        Model model = unary[random_below(seed, COUNT_OF(unary))];
        model.text = arena_format(arena, "%s%s", model.text, operand_text(arena, left, 11));
        return model;
    }
    bool divides = b && b != UINT64_MAX;
    const Model binary[] = {
        {"*", a * b, 10},
        divides ? (Model){"/", (uint64_t)((int64_t)a / (int64_t)b), 10} : (Model){"*", a * b, 10},
        divides ? (Model){"%", (uint64_t)((int64_t)a % (int64_t)b), 10} : (Model){"*", a * b, 10},
        {"+", a + b, 9},
        {"-", a - b, 9},
        {"<<", a << b % 64, 8},
        {">>", a >> b % 64, 8},
        {"<", a < b, 7},
        {"<=", a <= b, 7},
        {">", a > b, 7},
        {">=", a >= b, 7},
        {"==", a == b, 6},
        {"!=", a != b, 6},
        {"&", a & b, 5},
        {"^", a ^ b, 4},
        {"|", a | b, 3},
        {"&&", a && b, 2},
        {"||", a || b, 1},
    };
    Model model = binary[random_below(seed, COUNT_OF(binary))];
    model.text = arena_format(arena, "%s%s%s", operand_text(arena, left, model.precedence), model.text,
                              operand_text(arena, right, model.precedence + 1));
    return model;
}

static void agrees_with_c(void **state)
{
    Worker *worker = *state;
    uint64_t seed = 3;
    for (int round = 0; round < 5000; round++) {
        Model model = random_model(&worker->arena, &seed, 4);
        const char *value = evaluate(worker, INSIDE_DATA, model.text);
        if (!same_text(value, arena_format(&worker->arena, "%" PRIx64, model.value)))
            fail_msg("%s gave %s", model.text, value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKER_TEST(numbers_and_functions),        WORKER_TEST(the_section_of_a_value),
        WORKER_TEST(mistakes_are_named),           WORKER_TEST(depth_is_limited_and_length_is_not),
        WORKER_TEST(symbols_are_visited_in_order), WORKER_TEST(agrees_with_c),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
