// Names that stand for others: those of -alias, and an object's N_INDR symbols.
#include "macho/resolve/resolver.h"

static void define_alias(MachoLink *link, const Alias *alias, const MachoSymbol *target)
{
    MachoSymbol *symbol = symbol_by_number(link, alias->alias);
    uint32_t target_flags = symbol_flags(target);
    if (target->kind == MACHO_IMPORTED) {
        symbol->kind = MACHO_IMPORTED;
        symbol->file = link->internal;
        symbol->value = target_flags & SYM_FORWARDS ? target->value : alias->target;
        bool is_private = alias->is_private ||
                          !symbol_behind(link, symbol_by_number(link, alias->target))->dylib ||
                          link->options->kind != DARWIN_DYLIB;
        macho_publish(link, link->worker, symbol, SYM_FORWARDS, is_private, false);
        if (symbol_flags(symbol) & SYM_EXPORTED)
            VEC_PUSH(link->arena, &link->passed_on, symbol);
        return;
    }
    macho_define_symbol(link, symbol, target->atom, target->value);
    symbol->kind = target->kind;
    macho_publish(link, link->worker, symbol, target_flags & (SYM_THREAD_LOCAL | SYM_REWRITTEN),
                  alias->is_private, false);
}

// Gives the symbol's alias once, so that a cycle ends. Null if it is none.
static const Alias *take_alias(MachoLink *link, NameMap *waiting, const uint32_t *number)
{
    const Alias *alias = name_map_get(waiting, number, sizeof *number);
    if (alias)
        *name_map_at(link->arena, waiting, number, sizeof *number) = NULL;
    return alias;
}

// An alias may name another, in any order, so each chain is defined from its end. What is left has an
// undefined target, which is reported later.
void macho_define_aliases(MachoLink *link)
{
    NameMap waiting = {0};
    VEC_EACH (alias, &link->resolver->aliases)
        *name_map_at(link->arena, &waiting, &alias->alias, sizeof alias->alias) = alias;
    VEC(const Alias *) chain = {0};
    VEC_EACH (first, &link->resolver->aliases) {
        for (const Alias *next = take_alias(link, &waiting, &first->alias); next;
             next = take_alias(link, &waiting, &next->target))
            VEC_PUSH(link->arena, &chain, next);
        while (chain.count) {
            const Alias *alias = chain.items[--chain.count];
            const MachoSymbol *target = symbol_by_number(link, alias->target);
            if (symbol_by_number(link, alias->alias)->kind == MACHO_UNDEFINED &&
                target->kind != MACHO_UNDEFINED)
                define_alias(link, alias, target);
        }
    }
}
