// The symbols of a joined object.
#include "base/diag.h"
#include "base/sort.h"
#include "macho/input/object.h"
#include "macho/relocatable/joiner.h"
#include "macho/resolve/resolver.h"

// A relocation has 24 bits for a symbol's index.
#define MOST_SYMBOLS (1U << 24)
// In table_index, before the table is made.
#define IS_REFERENCED 1

const MachoSymbol *joiner_label(const Joiner *joiner, const Atom *atom)
{
    return name_map_get(&joiner->labels, (const void *)&atom, sizeof(const Atom *));
}

// The key is the symbol's own pointer to its atom.
static void note_start(Arena *arena, NameMap *starts, MachoSymbol *symbol)
{
    *name_map_at(arena, starts, (const void *)&symbol->atom, sizeof(const Atom *)) = symbol;
}

// Labels start atoms, and no program's table shows them.
static void name_as_label(const Joiner *joiner, MachoSymbol *symbol)
{
    symbol->name = arena_format(joiner->link->arena, "l%03u", joiner->locals.count);
    symbol->name_size = (uint32_t)strlen(symbol->name);
}

static void add_definition(Joiner *joiner, NameMap *starts, MachoSymbol *symbol, Nlist entry)
{
    Arena *arena = joiner->link->arena;
    const DarwinOptions *options = joiner->link->options;
    if ((entry.type & N_PEXT) && !options->keep_private_externs) {
        entry.type &= (uint8_t)~N_EXT;
        entry.description &= (uint16_t)~(N_WEAK_DEF | N_WEAK_REF);
    }
    bool is_local = !(entry.type & N_EXT);
    if (is_local && symbol->name[0] != 'L' && !macho_shows_local(options, symbol))
        name_as_label(joiner, symbol);
    if (symbol->atom)
        symbol->atom = atom_final(symbol->atom);
    if (symbol->atom && !symbol->value && !(entry.description & N_ALT_ENTRY) &&
        (!is_local || symbol->name[0] != 'L')) {
        note_start(arena, starts, symbol);
        if (is_local)
            note_start(arena, &joiner->labels, symbol);
    }
    VEC_PUSH(arena, is_local ? &joiner->locals : &joiner->defined, (ListedSymbol){symbol, entry});
}

static void add_common(Joiner *joiner, MachoSymbol *symbol, Nlist entry)
{
    entry.description = (uint16_t)((entry.description & N_NO_DEAD_STRIP) | symbol->atom->align_log2 << 8);
    entry.value = symbol->atom->size;
    VEC_PUSH(joiner->link->arena, &joiner->undefined, (ListedSymbol){symbol, entry});
}

// A name of a literal that was merged away stays if something needs it.
static bool stays(const MachoSymbol *symbol)
{
    return !symbol->atom ||
           (atom_is_live(atom_final(symbol->atom)) &&
            (!symbol->atom->replacement || symbol->table_index || (symbol_flags(symbol) & SYM_GLOBAL)));
}

static void add_file_symbols(Joiner *joiner, NameMap *starts, const MachoFile *file)
{
    for (uint32_t i = 0; i < file->symbol_count; i++) {
        MachoSymbol *symbol = file->symbols[i];
        Nlist entry = file->nlists[i];
        if (!symbol || symbol->file != file ||
            (nlist_is(&entry, N_UNDF) && !(symbol_flags(symbol) & SYM_COMMON)))
            continue;
        entry.type |= nlist_is_global(&entry) && file->is_hidden ? N_PEXT : 0;
        if (symbol_flags(symbol) & SYM_COMMON)
            add_common(joiner, symbol, entry);
        else if (stays(symbol))
            add_definition(joiner, starts, symbol, entry);
    }
}

static void add_aliases(Joiner *joiner, NameMap *starts)
{
    const MachoLink *link = joiner->link;
    VEC_EACH (alias, &link->resolver->aliases) {
        MachoSymbol *symbol = symbol_by_number(link, alias->alias);
        const MachoSymbol *target = symbol_by_number(link, alias->target);
        if (symbol->file && symbol->file != link->internal)
            continue;
        if (symbol->kind == MACHO_UNDEFINED || (symbol->atom && !atom_is_live(atom_final(symbol->atom))))
            diag_error(link->worker, 0, "-r cannot make %s an alias of %s, which is undefined or common",
                       symbol->name, target->name);
        else
            add_definition(
                joiner, starts, symbol,
                (Nlist){.type = N_EXT | (alias->is_private ? N_PEXT : 0) | (symbol->atom ? N_SECT : N_ABS),
                        .description = symbol->atom && symbol->value ? N_ALT_ENTRY : 0});
    }
}

static void add_label(Joiner *joiner, Atom *atom)
{
    Arena *arena = joiner->link->arena;
    MachoSymbol *label = NEW(arena, MachoSymbol);
    *label = (MachoSymbol){.atom = atom, .kind = MACHO_DEFINED};
    name_as_label(joiner, label);
    note_start(arena, &joiner->labels, label);
    VEC_PUSH(arena, &joiner->locals, (ListedSymbol){label, {.type = N_SECT}});
}

static void add_labels(Joiner *joiner, const NameMap *starts)
{
    VEC_EACH (output, &joiner->link->outputs) {
        VEC_EACH (place, &(*output)->atoms) {
            const Atom *atom = *place;
            if (atom->section->role == ROLE_PLAIN && !joiner_label(joiner, atom) &&
                !name_map_get(starts, (const void *)place, sizeof(Atom *)))
                add_label(joiner, *place);
            for (const MachoReloc *reloc = atom->relocs; reloc && reloc < atom->relocs + atom->reloc_count;
                 reloc++)
                if (atom->section->role != ROLE_UNWIND && reloc->to_atom &&
                    !joiner_label(joiner, atom_final(reloc->atom)))
                    add_label(joiner, atom_final(reloc->atom));
        }
    }
}

static void note_references(const MachoLink *link, MachoSymbolList *referenced)
{
    VEC_EACH (output, &link->outputs) {
        VEC_EACH (atom, &(*output)->atoms) {
            for (const MachoReloc *reloc = (*atom)->relocs;
                 reloc && reloc < (*atom)->relocs + (*atom)->reloc_count; reloc++) {
                if (!reloc->to_atom && !reloc->symbol->table_index) {
                    reloc->symbol->table_index = IS_REFERENCED;
                    VEC_PUSH(link->arena, referenced, reloc->symbol);
                }
            }
        }
    }
}

static int compare_names(const void *a, const void *b, const void *context)
{
    (void)context;
    return strcmp(((const ListedSymbol *)a)->symbol->name, ((const ListedSymbol *)b)->symbol->name);
}

static bool number_symbols(Joiner *joiner, const MachoSymbolList *referenced)
{
    const MachoLink *link = joiner->link;
    VEC_EACH (symbol, referenced)
        (*symbol)->table_index = UINT32_MAX;
    ListedSymbols *parts[] = {&joiner->locals, &joiner->defined, &joiner->undefined};
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i] != &joiner->locals)
            sort_stable(link->arena, parts[i]->items, parts[i]->count, sizeof(ListedSymbol), compare_names,
                        NULL);
        VEC_EACH (listed, parts[i])
            listed->symbol->table_index = count++;
    }
    VEC_EACH (symbol, referenced)
        if ((*symbol)->table_index == UINT32_MAX)
            diag_error(link->worker, 0,
                       "-r cannot keep a reference to %s, whose section it rewrites or drops",
                       (*symbol)->name);
    if (count > MOST_SYMBOLS)
        diag_error(link->worker, 0, "too many symbols for an object file (at most %u)", MOST_SYMBOLS);
    return diag_checkpoint(link->worker);
}

bool joiner_list_symbols(Joiner *joiner)
{
    const MachoLink *link = joiner->link;
    MachoSymbolList referenced = {0};
    NameMap starts = {0}; // like `labels`, with symbols of any kind
    note_references(link, &referenced);
    VEC_EACH (file, &link->files)
        add_file_symbols(joiner, &starts, *file);
    add_aliases(joiner, &starts);
    add_labels(joiner, &starts);
    VEC_EACH (symbol, &link->outside)
        VEC_PUSH(link->arena, &joiner->undefined,
                 (ListedSymbol){*symbol,
                                {.type = N_EXT,
                                 .description = symbol_flags(*symbol) & SYM_STRONG_REF ? 0 : N_WEAK_REF}});
    return number_symbols(joiner, &referenced);
}
