// What parse.c, which splits a command line into options, shares with actions.c, which carries them out,
// and settle.c, which sees to what depends on several.
#pragma once

#include "options/table.h"

typedef struct {
    Worker *worker;
    Arena *arena;
    Options *options;
    TextList words;
    uint32_t position; // of the word in hand; it orders the diagnostics
    InputState state;
    VEC(InputState) saved_states;
    uint32_t open_groups, started_groups;
    bool relocatable;
    TextList warnings; // held back until --fatal-warnings and -w are known
} Parser;

// `value` is null if the option has none. Errors are reported.
void parser_apply(Parser *parser, const OptionRow *option, const char *value);
// After the last word. Errors are reported.
void parser_settle(Parser *parser);

static inline void parser_add_input(Parser *parser, InputKind kind, const char *name)
{
    VEC_PUSH(parser->arena, &parser->options->inputs, (InputArgument){kind, parser->state, name});
}

// Decimal or hexadecimal, with any sign or fraction.
bool is_number(const char *text);
