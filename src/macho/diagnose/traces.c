// The link keeps no record of its reasons, so these work them out again.
#include "macho/diagnose/traces.h"

#include "macho/input/inputs.h"
#include "macho/input/object.h"
#include "macho/resolve/resolver.h"

static const char *reason_for_member(const MachoLink *link, const MachoInput *archive, const MachoFile *file)
{
    if (archive->flags & DARWIN_FORCE_LOAD)
        return "-force_load";
    if (link->options->all_load)
        return "-all_load";
    if (link->options->load_objc && !(archive->flags & DARWIN_AUTOLINKED) && macho_peek_objc(file->bytes))
        return "-ObjC";
    const char *reason = "a common symbol";
    for (uint32_t i = file->symbol_count; i--;) {
        const MachoSymbol *symbol = symbol_by_number(link, file->symbol_numbers[i]);
        if (file->symbol_numbers[i] && symbol->provider == ~file->number &&
            (symbol_flags(symbol) & SYM_REFERENCED))
            reason = symbol->name;
    }
    return macho_display_name(link, link->arena, reason);
}

void macho_trace_loading(MachoLink *link)
{
    const DarwinOptions *options = link->options;
    TextBuffer *out = &link->worker->runtime->printed;
    if ((!options->trace_files && !options->why_load) || link->worker->runtime->error_count)
        return;
    VEC_EACH (place, &link->inputs->list) {
        const MachoInput *input = *place;
        if (input->dylib && options->trace_files)
            text_format(link->arena, out, "%s\n", input->file.path);
        for (uint32_t i = 0; i < input->file_count; i++) {
            const MachoFile *file = &input->files[i];
            if (file->is_loaded && options->trace_files)
                text_format(link->arena, out, "%s\n", file->name);
            if (file->is_loaded && options->why_load && file->member_name)
                text_format(link->arena, out, "%s forced load of %s\n", reason_for_member(link, input, file),
                            file->name);
        }
    }
}

// A live atom, and the one through which a breadth-first search found it.
typedef struct Step {
    const Atom *atom;
    const struct Step *from;
    const MachoSymbol *name;
} Step;

typedef struct {
    MachoLink *link;
    NameMap by_atom;
    VEC(Step *) queue;
} Search;

static Step *step_of(const Search *search, const Atom *atom)
{
    return name_map_get(&search->by_atom, (const void *)&atom, sizeof(const Atom *));
}

static void reach(Search *search, const Atom *atom, const Step *from)
{
    if (!atom || !atom_is_live(atom) || step_of(search, atom))
        return;
    Arena *arena = search->link->arena;
    Step *step = NEW(arena, Step);
    *step = (Step){atom, from};
    *name_map_at(arena, &search->by_atom, (const void *)&step->atom, sizeof(const Atom *)) = step;
    VEC_PUSH(arena, &search->queue, step);
}

static void follow_references(Search *search, uint32_t first)
{
    for (uint32_t next = first; next < search->queue.count; next++) {
        const Step *step = search->queue.items[next];
        int64_t offset;
        for (uint32_t i = 0; i < step->atom->reloc_count; i++)
            reach(search, reloc_target(&step->atom->relocs[i], &offset), step);
        for (const Unwind *unwind = step->atom->unwind; unwind; unwind = unwind->next) {
            reach(search, unwind->lsda, step);
            reach(search, unwind->fde, step);
            reach(search, unwind->personality ? unwind->personality->atom : NULL, step);
        }
    }
}

static void search_from_roots(Search *search)
{
    MachoSectionList sections = macho_list_sections(search->link);
    VEC_EACH (symbol, &search->link->required)
        reach(search, (*symbol)->atom, NULL);
    VEC_EACH (section, &sections)
        for (uint32_t i = 0; i < (*section)->atom_count; i++)
            if (atom_flags(&(*section)->atoms[i]) & ATOM_ROOT)
                reach(search, &(*section)->atoms[i], NULL);
    follow_references(search, 0);
    uint32_t reached = search->queue.count;
    VEC_EACH (section, &sections)
        for (uint32_t i = 0; ((*section)->flags & S_ATTR_LIVE_SUPPORT) && i < (*section)->atom_count; i++)
            reach(search, &(*section)->atoms[i], NULL);
    follow_references(search, reached);
}

static void print_chain(const Search *search, const MachoSymbol *symbol, const Step *step)
{
    MachoLink *link = search->link;
    for (int indent = 0; step; step = step->from, indent += 2) {
        const MachoSymbol *name = indent ? step->name : symbol;
        const MachoSection *section = step->atom->section;
        text_format(link->arena, &link->worker->runtime->printed, "%*s%s from %s\n", indent, "",
                    name ? macho_display_name(link, link->arena, name->name) : section->name,
                    (name ? name->file : section->file)->name);
    }
}

void macho_trace_liveness(MachoLink *link)
{
    const SymbolSet *wanted = &link->options->why_live;
    if (!wanted->given)
        return;
    Search search = {link};
    search_from_roots(&search);
    MachoSymbolList named = {0};
    VEC_EACH (file, &link->files) {
        for (uint32_t i = 0; i < (*file)->symbol_count; i++) {
            MachoSymbol *symbol = (*file)->symbols[i];
            Step *step = symbol && symbol->file == *file ? step_of(&search, symbol->atom) : NULL;
            if (step && !step->name && !(symbol_flags(symbol) & SYM_UNLISTED))
                step->name = symbol;
            if (step && symbol_set_has(wanted, symbol->name, symbol->name_size))
                VEC_PUSH(link->arena, &named, symbol);
        }
    }
    VEC_EACH (symbol, &named)
        print_chain(&search, *symbol, step_of(&search, (*symbol)->atom));
}
