// -order_file. A line may name a local symbol, and so any number of atoms.
#include "base/pool.h"
#include "base/sort.h"
#include "macho/select/select.h"

typedef struct Line {
    struct Line *next; // a later one for the same name
    const char *object;
    uint32_t number;
} Line;

typedef struct {
    uint32_t line;
    Atom *atom;
} Match;

typedef VEC(Match) MatchList;

typedef struct {
    const MachoLink *link;
    NameMap lines;
    MatchList *matches; // by file
} Orderer;

static bool names_file(const Line *line, const MachoFile *file)
{
    return !line->object || same_text(line->object, path_base_name(file->name)) ||
           (file->member_name && same_text(line->object, file->member_name));
}

static void match_file(void *context, Worker *worker, uint32_t index)
{
    const Orderer *orderer = context;
    const MachoFile *file = orderer->link->files.items[index];
    for (uint32_t i = 0; i < file->symbol_count; i++) {
        const MachoSymbol *symbol = file->symbols[i];
        if (!symbol || symbol->file != file || !symbol->atom || !atom_is_live(atom_final(symbol->atom)))
            continue;
        const Line *line = name_map_get(&orderer->lines, symbol->name, symbol->name_size);
        while (line && !names_file(line, file))
            line = line->next;
        if (line)
            VEC_PUSH(&worker->arena, &orderer->matches[index],
                     (Match){line->number, atom_final(symbol->atom)});
    }
}

static int compare_matches(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const Match *)a)->line, ((const Match *)b)->line);
}

void macho_order_atoms(MachoLink *link)
{
    const DarwinOptions *options = link->options;
    if (!options->order.count)
        return;
    Orderer orderer = {link, .matches = NEW_ARRAY(link->arena, MatchList, link->files.count)};
    Line *lines = NEW_ARRAY(link->arena, Line, options->order.count);
    for (uint32_t i = options->order.count; i--;) {
        const OrderedSymbol *named = &options->order.items[i];
        if (named->arch && named->arch != link->target.arch)
            continue;
        void **first = name_map_at(link->arena, &orderer.lines, named->symbol, strlen(named->symbol));
        lines[i] = (Line){*first, named->object, i};
        *first = &lines[i];
    }
    parallel_for(link->worker, "match order file", link->files.count, match_file, &orderer);
    MatchList all = {0};
    for (uint32_t i = 0; i < link->files.count; i++)
        VEC_EACH (match, &orderer.matches[i])
            VEC_PUSH(link->arena, &all, *match);
    sort_stable(link->arena, all.items, all.count, sizeof(Match), compare_matches, NULL);
    VEC_EACH (match, &all) {
        if (!(atom_flags(match->atom) & ATOM_ORDERED))
            VEC_PUSH(link->arena, &link->ordered, match->atom);
        atom_change_flags(match->atom, ATOM_ORDERED, 0);
    }
}
