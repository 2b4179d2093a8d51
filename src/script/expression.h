// Linker script expressions and their values.
//
// The evaluator knows nothing of the link: it asks its caller through a table of callbacks, and output
// sections are handles that it only compares and hands back. It reports nothing either, because an
// expression that fails in an early pass of layout may succeed in the last; the caller decides.
#pragma once

#include "script/source.h"

// Parentheses, operators and calls nest this deep at most. A run such as a + b - c + ... may be any length.
#define MAX_EXPRESSION_DEPTH 128

typedef enum {
    EXPR_NUMBER, // `number`
    EXPR_DOT,
    EXPR_SYMBOL, // `name`
    EXPR_SIZEOF_HEADERS,
    EXPR_MAX_PAGE_SIZE,    // CONSTANT(MAXPAGESIZE)
    EXPR_COMMON_PAGE_SIZE, // CONSTANT(COMMONPAGESIZE)

    // Functions of `name`.
    EXPR_DEFINED,
    EXPR_ADDR,
    EXPR_LOADADDR,
    EXPR_SIZEOF,
    EXPR_ALIGNOF,
    EXPR_ORIGIN,
    EXPR_LENGTH,

    // One operand.
    EXPR_NEGATE,
    EXPR_COMPLEMENT,
    EXPR_NOT,
    EXPR_ABSOLUTE,
    EXPR_ALIGN_DOT, // ALIGN(n) and BLOCK(n)
    EXPR_NEXT,
    EXPR_LOG2CEIL,
    EXPR_DATA_SEGMENT_END,
    EXPR_SEGMENT_START, // `name` is the segment, and the operand is the default
    EXPR_ASSERT,        // `name` is the message

    // Two operands.
    EXPR_ALIGN,
    EXPR_MAX,
    EXPR_MIN,
    EXPR_DATA_SEGMENT_ALIGN,
    EXPR_DATA_SEGMENT_RELRO_END,

    EXPR_CONDITIONAL, // three operands
    EXPR_CHAIN,       // one operand, then `steps` applied to it from left to right
} ExpressionKind;

typedef enum {
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_REMAINDER,
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_LESS,
    OPERATOR_LESS_OR_EQUAL,
    OPERATOR_GREATER,
    OPERATOR_GREATER_OR_EQUAL,
    OPERATOR_EQUAL,
    OPERATOR_NOT_EQUAL,
    OPERATOR_AND,
    OPERATOR_XOR,
    OPERATOR_OR,
    OPERATOR_LOGICAL_AND,
    OPERATOR_LOGICAL_OR,
} Operator;

typedef struct Expression Expression;
typedef struct ExpressionStep ExpressionStep;

struct ExpressionStep {
    Operator operation;
    ScriptPosition position;
    const Expression *operand;
    const ExpressionStep *next;
};

struct Expression {
    ExpressionKind kind;
    ScriptPosition position;
    union {
        uint64_t number;
        const char *name;
        const ExpressionStep *steps;
    };
    const Expression *operands[3]; // null past the last
};

typedef enum {
    SCRIPT_NUMBER,   // assigned inside an output section, it counts from the section's start
    SCRIPT_ABSOLUTE, // an address that belongs to no section
    SCRIPT_RELATIVE, // an offset from `section`
} ScriptValueKind;

typedef struct {
    ScriptValueKind kind;
    // An absolute value that came from `.` outside any output section. GNU ld puts a symbol with such a
    // value in the neighbouring section, so that it moves with a position-independent program.
    bool from_dot;
    uint64_t value;
    const void *section;
} ScriptValue;

typedef struct {
    const void *handle;
    uint64_t address, load_address, size, alignment;
} ScriptSectionFacts;

// Those that return bool return false for a name that they do not know.
typedef struct {
    // Gives an absolute or a relative value.
    bool (*symbol)(void *context, const char *name, ScriptValue *value);
    bool (*is_defined)(void *context, const char *name);
    // Also asked for NEXT_SECTION. An unknown section is an error, so give a size of zero (and
    // a null handle, which makes the address absolute) for one that the script names but layout dropped.
    bool (*section)(void *context, const char *name, ScriptSectionFacts *facts);
    uint64_t (*section_address)(void *context, const void *section);
    bool (*region)(void *context, const char *name, uint64_t *origin, uint64_t *length);
    uint64_t (*sizeof_headers)(void *context);
    uint64_t (*max_page_size)(void *context);
    uint64_t (*common_page_size)(void *context);
    // The address given with -Ttext-segment and its kin, for "text-segment" and so on.
    bool (*segment_start)(void *context, const char *segment, uint64_t *address);
    // These take and give absolute addresses.
    uint64_t (*data_segment_align)(void *context, uint64_t max_page_size, uint64_t common_page_size);
    uint64_t (*data_segment_relro_end)(void *context, uint64_t offset, uint64_t end);
    uint64_t (*data_segment_end)(void *context, uint64_t end);
} EvaluatorCallbacks;

typedef struct {
    const EvaluatorCallbacks *callbacks;
    void *context;
    Arena *arena;          // for the text of errors
    uint64_t dot;          // an absolute address
    const void *section;   // the output section whose braces the expression is in, or null
    bool sane;             // LD_FEATURE("SANE_EXPR")
    bool check_assertions; // whether an ASSERT of zero fails; set it in the last pass

    // Why the last evaluation failed, for script_error().
    ScriptPosition error_position;
    const char *error;
} Evaluator;

bool expression_evaluate(Evaluator *evaluator, const Expression *expression, ScriptValue *result);
// For addresses, alignments and data: a relative value gains its section's address, and a number is as it is.
bool expression_evaluate_absolute(Evaluator *evaluator, const Expression *expression, uint64_t *result);
uint64_t script_value_absolute(const Evaluator *evaluator, ScriptValue value);

// Visits each EXPR_SYMBOL and EXPR_DEFINED node, in the order written. A null expression has none.
typedef void (*SymbolVisitor)(void *context, const Expression *use);
void expression_visit_symbols(const Expression *expression, SymbolVisitor visit, void *context);
