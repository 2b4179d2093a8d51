#include "options/budget.h"

#include <errno.h>
#include <stdlib.h>

// A decimal or 0x number, perhaps with K, M or G after it.
static bool parse_size(const char *text, uint64_t *size)
{
    static const char units[] = "KkMmGg";
    char *end;
    errno = 0;
    *size = strtoull(text, &end, starts_with(text, "0x") ? 16 : 10);
    const char *unit = *end ? strchr(units, *end) : NULL;
    uint64_t scale = unit ? KIB << (unit - units) / 2 * 10 : 1;
    return *text >= '0' && *text <= '9' && !errno && !end[unit != NULL] &&
           !__builtin_mul_overflow(*size, scale, size);
}

bool parse_size_budgets(Arena *arena, const char *text, SizeBudgetList *budgets)
{
    for (char *rest = arena_format(arena, "%s", text); rest;) {
        char *name = strsep(&rest, ","), *equals = strrchr(name, '=');
        uint64_t limit;
        if (!equals || equals == name || !parse_size(equals + 1, &limit))
            return false;
        *equals = 0;
        VEC_PUSH(arena, budgets, (SizeBudget){same_text(name, "file") ? NULL : name, limit});
    }
    return true;
}
