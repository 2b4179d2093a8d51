// The value of --size-budget.
#pragma once

#include "base/vec.h"

typedef struct {
    const char *section; // null for the whole file
    uint64_t limit;
} SizeBudget;

typedef VEC(SizeBudget) SizeBudgetList;

// Adds each NAME=SIZE of a list with commas. False if one is malformed.
bool parse_size_budgets(Arena *arena, const char *text, SizeBudgetList *budgets);
