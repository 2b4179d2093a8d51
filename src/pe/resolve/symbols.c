#include "pe/resolve/symbols.h"

#include "diagnose/report.h"
#include "pe/exports/exports.h"
#include "pe/resolve/resolve.h"

static PeSymbolId intern(PeLink *link, const char *name, size_t length, uint32_t space)
{
    InternKey key = interner_key(&link->names, name, (uint32_t)length, space);
    PeSymbolId id = interner_find(&link->names, key);
    if (id)
        return id;
    interner_make_room(link->worker, &link->names, 1);
    interner_reserve(&link->names, 1);
    interner_add(&link->names, link->worker, &key, 1, &id);
    return id;
}

PeSymbolId pe_find(const PeLink *link, const char *name)
{
    return interner_find(&link->names,
                         interner_key(&link->names, name, (uint32_t)strlen(name), PE_SPACE_SYMBOLS));
}

PeSymbolId pe_declare(PeLink *link, const char *name)
{
    return intern(link, name, strlen(name), PE_SPACE_SYMBOLS);
}

PeSymbolId pe_want(PeLink *link, const char *name)
{
    PeSymbolId id = pe_declare(link, name);
    if (atomic_set_bits(&pe_symbol(link, id)->facts, PE_FACT_WANTED | PE_FACT_IN_OBJECT) & PE_FACT_WANTED)
        VEC_PUSH(link->arena, &link->resolver->workers[0].wanted, id);
    return id;
}

PeSymbolId pe_want_root(PeLink *link, const char *name)
{
    PeSymbolId id = pe_want(link, name);
    VEC_PUSH(link->arena, &link->roots, id);
    return id;
}

const char *pe_decorate(const PeLink *link, const char *name)
{
    return symbol_for_c_name(link->arena, link->has_underscores, name);
}

const char *pe_shown_name(const PeLink *link, Arena *arena, const char *name)
{
    return styled_name(arena, pe_name_style(link), name);
}

static void set_meaning(PeLink *link, PeSymbolId id, PeSymbolKind kind, PeSection *section, uint64_t value)
{
    PeSymbol *symbol = pe_symbol(link, id);
    symbol->kind = (uint8_t)kind;
    symbol->section = section;
    symbol->value = value;
}

void pe_define(PeLink *link, PeSymbolId id, PeSection *section, uint64_t value)
{
    const PeFile *owner = pe_owner(link, pe_symbol(link, id));
    if (!owner || owner->kind != PE_FILE_OBJECT)
        VEC_PUSH(link->arena, &link->resolver->own_symbols, id);
    set_meaning(link, id, section ? PE_SYMBOL_IN_SECTION : PE_SYMBOL_ABSOLUTE, section, value);
}

void pe_define_alias(PeLink *link, PeSymbolId id, PeSymbolId target)
{
    pe_symbol(link, id)->claim = PE_LINKER_CLAIM;
    set_meaning(link, id, PE_SYMBOL_ALIAS, NULL, target);
    VEC_PUSH(link->arena, &link->resolver->workers[0].aliases, id);
}

PeSymbolId pe_anchor(PeLink *link, PeSection *section, uint64_t value)
{
    const char *name = arena_format(link->arena, "%s#%u", section->name, link->resolver->anchor_count++);
    PeSymbolId id = intern(link, name, strlen(name), PE_SPACE_ANCHORS);
    set_meaning(link, id, PE_SYMBOL_IN_SECTION, section, value);
    return id;
}
