#include "elf/optimize/lists.h"

#include "base/pool.h"
#include "elf/input/inputs.h"
#include "elf/optimize/fold.h"
#include "elf/resolve/symbols.h"
#include "elf/target.h"

bool read_list_text(Link *link, const char *option, const char *path, Bytes *text)
{
    OpenedPath *opened = inputs_open(link, path);
    opened->is_text = true;
    if (opened->error)
        return diag_error(link->worker, 0, "%s: cannot open %s: %s", option, path,
                          describe_errno(link->arena, opened->error));
    *text = opened->file.bytes;
    const char *problem = text_problem(text);
    return !problem || diag_error(link->worker, 0, "%s: %s %s", option, path, problem);
}

NamedSymbol *name_symbol(Arena *arena, NamedSymbols *symbols, const char *name, uint32_t line)
{
    void **known = name_map_at(arena, &symbols->by_name, name, strlen(name));
    if (!*known) {
        NamedSymbol *symbol = *known = NEW(arena, NamedSymbol);
        *symbol = (NamedSymbol){name, symbols->list.count, line};
        VEC_PUSH(arena, &symbols->list, symbol);
    }
    return *known;
}

InputSection *section_to_order(const Link *link, InputSection *section, const ElfSymbol *symbol)
{
    return symbol && link->target->code_section ? link->target->code_section(link, section, symbol->value)
                                                : section;
}

static void add_section(Link *link, NamedSymbol *symbol, InputSection *section)
{
    section = section ? surviving_section(link, section) : NULL;
    if (section && section_is_live(section))
        VEC_PUSH(link->arena, &symbol->sections, section);
    else
        symbol->obstacle = section ? "discarded" : "absolute";
}

static void find_global(Link *link, NamedSymbol *symbol)
{
    SymbolId id = symbol_find(link, symbol->name);
    if (!id)
        return;
    uint32_t flags = link->bindings[id].flags;
    const InputFile *file;
    if (symbol_linker_record(link, id))
        symbol->obstacle = "synthetic";
    else if (flags & (IS_DEFINED | IS_DISCARDED))
        add_section(link, symbol,
                    section_to_order(link, link->defining_sections[id], symbol_definition(link, id, &file)));
    else
        symbol->obstacle = flags & IS_IMPORTED ? "shared" : "undefined";
}

typedef struct {
    NamedSymbol *symbol;
    InputSection *section;
} FoundLocal;

typedef VEC(FoundLocal) FoundLocals;

typedef struct {
    const Link *link;
    const NamedSymbols *symbols;
    FoundLocals *found; // by position in link->objects
} LocalSearch;

static void find_locals(void *context, Worker *worker, uint32_t position)
{
    const LocalSearch *search = context;
    const InputFile *file = search->link->objects.items[position];
    for (uint32_t i = 1; file->kind == FILE_OBJECT && i < file->first_global; i++) {
        unsigned type = elf_symbol_type(&file->symbols[i]);
        if (type == STT_SECTION || type == STT_FILE)
            continue;
        const char *name = file_symbol_name(file, i);
        NamedSymbol *symbol = name_map_get(&search->symbols->by_name, name, strlen(name));
        if (symbol)
            VEC_PUSH(
                &worker->arena, &search->found[position],
                (FoundLocal){symbol, section_to_order(search->link, symbol_section(search->link, file, i),
                                                      &file->symbols[i])});
    }
}

void find_named_symbols(Link *link, NamedSymbols *symbols, const char *path)
{
    VEC_EACH (symbol, &symbols->list)
        find_global(link, *symbol);
    LocalSearch search = {link, symbols, NEW_ARRAY(link->arena, FoundLocals, link->objects.count)};
    parallel_for(link->worker, "find ordered locals", link->objects.count, find_locals, &search);
    for (uint32_t i = 0; i < link->objects.count; i++)
        VEC_EACH (local, &search.found[i])
            add_section(link, local->symbol, local->section);
    VEC_EACH (entry, &symbols->list) {
        const NamedSymbol *symbol = *entry;
        if (symbol->sections.count || link->options->no_warn_symbol_ordering)
            continue;
        if (symbol->obstacle)
            diag_warning(link->worker, symbol->line, "%s:%u: unable to order %s symbol: %s", path,
                         symbol->line, symbol->obstacle, symbol->name);
        else
            diag_warning(link->worker, symbol->line, "%s:%u: no such symbol: %s", path, symbol->line,
                         symbol->name);
    }
}
