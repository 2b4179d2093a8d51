#include "elf/resolve/symbols.h"

#include "elf/input/object.h"
#include "elf/resolve/resolve.h"
#include "elf/select/merge.h"
#include "script/script.h"

SymbolId symbol_find(const Link *link, const char *name)
{
    return interner_find(&link->names, interner_key(&link->names, name, (uint32_t)strlen(name), 0));
}

SymbolId symbol_declare(Link *link, const char *name, uint32_t facts)
{
    interner_make_room(link->worker, &link->names, 1);
    InternKey key = interner_key(&link->names, name, (uint32_t)strlen(name), 0);
    SymbolId id;
    link->names.reserved += interner_add(&link->names, link->worker, &key, 1, &id);
    if (atomic_set_bits(&link_symbol(link, id)->facts, facts | FACT_USED_OUTSIDE_IR) & FACT_STRONG_REFERENCE)
        VEC_PUSH(link->arena, &link->resolver->workers[0].wanted, id);
    return id;
}

bool symbol_wants_provider(const Link *link, SymbolId id)
{
    if (!id)
        return false;
    const Symbol *symbol = link_symbol(link, id);
    Strength strength = claim_strength(symbol->definition);
    return strength == STRENGTH_SHARED
               ? (symbol->facts & FACT_IN_OBJECT) != 0
               : strength == STRENGTH_NONE && (symbol->facts & (FACT_IN_OBJECT | FACT_IN_LIBRARY));
}

LinkerSymbol *symbol_linker_record(const Link *link, SymbolId id)
{
    uint64_t claim = link_symbol(link, id)->definition;
    return claim_strength(claim) == STRENGTH_LINKER ? link->linker_symbols.items[claim_index(claim)] : NULL;
}

LinkerSymbol *symbol_define_by_linker(Link *link, SymbolId id)
{
    LinkerSymbol *record = symbol_linker_record(link, id);
    if (record)
        return record;
    link_symbol(link, id)->definition =
        definition_claim(STRENGTH_LINKER, link->file_count - 1, link->linker_symbols.count);
    record = NEW(link->arena, LinkerSymbol);
    record->symbol = id;
    VEC_PUSH(link->arena, &link->linker_symbols, record);
    return record;
}

void symbol_keep(Link *link, SymbolId id)
{
    if (id)
        VEC_PUSH(link->arena, &link->resolver->kept, id);
}

const ElfSymbol *symbol_definition(const Link *link, SymbolId id, const InputFile **file)
{
    uint64_t claim = RELAXED(link_symbol(link, id)->definition);
    if (claim_strength(claim) == STRENGTH_NONE || claim_strength(claim) == STRENGTH_LINKER)
        return NULL;
    *file = link->files[claim_file(claim)];
    return &(*file)->symbols[claim_index(claim)];
}

bool symbol_place(const Link *link, SymbolId id, SymbolPlace *place)
{
    const InputFile *file;
    const ElfSymbol *entry = symbol_definition(link, id, &file);
    if (!entry || file->kind != FILE_OBJECT)
        return false;
    const InputSection *section = link->defining_sections[id];
    if (section ? !section_is_live(section) : !(RELAXED(link->bindings[id].flags) & IS_DEFINED))
        return false;
    *place = (SymbolPlace){section, section && section->kind == SECTION_COMMON ? 0 : entry->value};
    if (section && section->kind == SECTION_MERGE)
        *place = merged_place(link, section, entry->value);
    return true;
}

const char *entry_symbol_name(const Link *link)
{
    if (link->options->entry)
        return link->options->entry;
    return link->script->entry.text ? link->script->entry.text : "_start";
}
