// Reading a subcommand's arguments.
#pragma once

#include "base/runtime.h"

#include <veld/veld.h>

typedef struct {
    Worker *worker;
    const char *subcommand;
    TextList list;
    uint32_t next;
    VEC(veld_input) inputs;
} Words;

// Expands response files. Reports failure.
bool words_start(Words *words, Worker *worker, const char *subcommand, size_t count,
                 const char *const *arguments);

static inline bool words_left(const Words *words)
{
    return words->next < words->list.count;
}

// Each of these moves past the next word or two if it returns true.
bool take_flag(Words *words, const char *name);
// NAME VALUE, or else NAME=VALUE for a long name and NAMEVALUE for a letter. A missing value is reported.
bool take_value(Words *words, const char *name, const char **value);
// A word that is not an option.
bool take_operand(Words *words, const char **operand);
// A file, -l, -L or --link-arg, which it adds to `inputs`.
bool take_input(Words *words);

// Reports the next word as an unknown option, and moves past it.
void refuse_word(Words *words);
