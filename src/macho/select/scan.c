// One walk over the live atoms does both the dead stripping and the scan of relocations.
#include "base/pool.h"
#include "macho/diagnose/explain.h"
#include "macho/name_sort.h"
#include "macho/select/select.h"
#include "passes/worklist.h"

#define LOOK_AHEAD 8

typedef struct {
    MachoLink *link;
    Worklist *lists;
    WorkerSymbols *scanned;
    MachoSectionList sections;
    uint32_t personality_need;
    NameMap supporters; // the address of an atom, to the first Supporter that waits for it
} Scanner;

// An atom of a live_support section, which lives if something that it refers to does.
typedef struct Supporter {
    Atom *atom;
    const Atom *target;
    const struct Supporter *next;
} Supporter;

ALWAYS_INLINE void mark(const Scanner *scanner, Worker *worker, Atom *atom)
{
    atom = atom_final(atom);
    if (!atom_is_live(atom) &&
        !(atomic_fetch_or_explicit(&atom->flags, ATOM_LIVE, memory_order_relaxed) & ATOM_LIVE))
        VEC_PUSH(&worker->arena, &scanner->lists[worker->index].nodes, atom);
}

static void note_needs(const Scanner *scanner, Worker *worker, MachoSymbol *symbol, uint32_t needs)
{
    if (!symbol_is_direct(symbol) && symbol->kind != MACHO_ABSOLUTE)
        needs |= SYM_USED;
    if (needs && (atomic_set_bits(&symbol->flags, needs | SYM_SCANNED) & SYM_SCANNED))
        VEC_PUSH(&worker->arena, &scanner->scanned[worker->index].symbols, symbol);
}

static bool loads_thread_local(RefKind kind)
{
    return kind == REF_X86_TLV_LOAD || kind == REF_ARM_TLV_PAGE || kind == REF_ARM_TLV_PAGE_OFFSET;
}

// For a reference to an absolute symbol: whether the field holds its distance from something in the image.
static bool is_distance_to_image(const MachoReloc *reloc)
{
    if (reloc->kind != REF_DELTA32 && reloc->kind != REF_DELTA64 && reloc->kind != REF_MINUS)
        return reloc->kind != REF_ABSOLUTE32 && reloc->kind != REF_ARM_PAGE_OFFSET;
    const MachoReloc *other = reloc->kind == REF_MINUS ? reloc - 1 : reloc + 1;
    return other->to_atom || other->symbol->atom;
}

static const char *problem_with(const MachoLink *link, const MachoReloc *reloc)
{
    const MachoSymbol *symbol = reloc->symbol;
    bool is_thread_local = symbol_flags(symbol) & SYM_THREAD_LOCAL;
    if (symbol_flags(symbol) & SYM_REWRITTEN)
        return "needs a pointer to an initialiser, and " INITIALIZERS_ARE_OFFSETS;
    if (symbol->kind == MACHO_UNDEFINED || ref_is_pointer(reloc->kind))
        return NULL;
    // Nothing is known of a symbol that dyld will search for.
    if (is_thread_local != loads_thread_local(reloc->kind) &&
        (symbol->kind != MACHO_IMPORTED || symbol->dylib))
        return is_thread_local ? "takes a thread-local variable for an ordinary one"
                               : "takes an ordinary symbol for a thread-local variable";
    if (symbol->kind == MACHO_DEFINED || ref_uses_got(reloc->kind) || reloc_uses_stub(reloc))
        return NULL;
    if (symbol->kind == MACHO_IMPORTED)
        return "needs its address now, but only dyld will know it\n>>> hint: reach it through the GOT";
    return link->slides && is_distance_to_image(reloc)
               ? "is relative, but the symbol is absolute and the image may move"
               : NULL;
}

static void scan_unusual(const Scanner *scanner, Worker *worker, const Atom *atom, const MachoReloc *reloc)
{
    MachoSymbol *symbol = reloc->symbol;
    const char *problem = problem_with(scanner->link, reloc);
    if (problem)
        macho_reloc_error(scanner->link, worker, atom, reloc, problem);
    else if (reloc->kind == REF_GOT_PC32 && atom->section->role == ROLE_UNWIND)
        note_needs(scanner, worker, symbol, scanner->personality_need);
    else if (reloc->kind == REF_GOT_PC32 || reloc->kind == REF_GOT_POINTER ||
             (ref_uses_got(reloc->kind) && !symbol_is_direct(symbol)))
        note_needs(scanner, worker, symbol, SYM_NEEDS_GOT);
    else if (reloc_uses_stub(reloc))
        note_needs(scanner, worker, symbol, SYM_NEEDS_STUB);
    else if (symbol->kind != MACHO_DEFINED || ref_is_pointer(reloc->kind))
        note_needs(scanner, worker, symbol, 0);
}

static void scan_atom(const Scanner *scanner, Worker *worker, const Atom *atom)
{
    for (uint32_t i = 0; i < atom->reloc_count; i++) {
        const MachoReloc *reloc = &atom->relocs[i];
        if (i + LOOK_AHEAD < atom->reloc_count)
            __builtin_prefetch(reloc[LOOK_AHEAD].symbol);
        if (reloc->to_atom) {
            mark(scanner, worker, reloc->atom);
            continue;
        }
        const MachoSymbol *symbol = reloc->symbol;
        uint32_t flags = symbol_flags(symbol);
        if (symbol->atom)
            mark(scanner, worker, symbol->atom);
        if (!symbol->atom || (flags & (SYM_BOUND | SYM_THREAD_LOCAL | SYM_REWRITTEN)) ||
            ref_uses_got(reloc->kind))
            scan_unusual(scanner, worker, atom, reloc);
    }
    for (const Unwind *unwind = atom->unwind; unwind; unwind = unwind->next) {
        if (unwind->lsda)
            mark(scanner, worker, unwind->lsda);
        if (unwind->fde)
            mark(scanner, worker, unwind->fde);
        if (unwind->personality && unwind->personality->atom)
            mark(scanner, worker, unwind->personality->atom);
        if (unwind->personality)
            note_needs(scanner, worker, unwind->personality, scanner->personality_need);
    }
}

static void visit_atoms(void *context, Worker *worker, void *const *nodes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const Atom *atom = nodes[i];
        __builtin_prefetch(atom->relocs);
        __builtin_prefetch(atom->unwind);
    }
    for (uint32_t i = 0; i < count; i++)
        scan_atom(context, worker, nodes[i]);
    const Scanner *scanner = context;
    for (uint32_t i = 0; UNLIKELY(scanner->supporters.count) && i < count; i++)
        for (const Supporter *supporter =
                 name_map_get(&scanner->supporters, (const void *)&nodes[i], sizeof nodes[i]);
             supporter; supporter = supporter->next)
            mark(scanner, worker, supporter->atom);
}

static void seed_required(const Scanner *scanner, Worker *worker)
{
    const MachoLink *link = scanner->link;
    VEC_EACH (required, &link->required) {
        MachoSymbol *symbol = symbol_behind(link, *required);
        if (symbol->atom)
            mark(scanner, worker, symbol->atom);
        else
            note_needs(scanner, worker, symbol, *required == link->entry ? SYM_NEEDS_STUB : 0);
    }
}

static void seed_roots(void *context, Worker *worker, uint32_t index)
{
    const Scanner *scanner = context;
    if (index == scanner->sections.count) {
        seed_required(scanner, worker);
        return;
    }
    const MachoSection *section = scanner->sections.items[index];
    for (uint32_t i = 0; i < section->atom_count; i++)
        if (atom_flags(&section->atoms[i]) & ATOM_ROOT)
            scan_atom(scanner, worker, &section->atoms[i]);
}

static void mark_or_wait(Scanner *scanner, Atom *atom)
{
    MachoLink *link = scanner->link;
    for (uint32_t i = 0; i < atom->reloc_count && !atom_is_live(atom); i++) {
        int64_t offset;
        const Atom *target = reloc_target(&atom->relocs[i], &offset);
        if (target && atom_is_live(target)) {
            mark(scanner, link->worker, atom);
        } else if (target) {
            Supporter *supporter = NEW(link->arena, Supporter);
            supporter->target = target;
            void **first = name_map_at(link->arena, &scanner->supporters, (const void *)&supporter->target,
                                       sizeof(void *));
            *supporter = (Supporter){atom, target, *first};
            *first = supporter;
        }
    }
}

// Once all that the roots reach is live. Returns whether any supporter came to life.
static bool mark_supporters(Scanner *scanner)
{
    Worker *worker = scanner->link->worker;
    VEC_EACH (place, &scanner->sections) {
        const MachoSection *section = *place;
        if (!(section->flags & S_ATTR_LIVE_SUPPORT) || section->role == ROLE_UNWIND)
            continue;
        for (Atom *atom = section->atoms; atom < section->atoms + section->atom_count; atom++)
            mark_or_wait(scanner, atom);
    }
    return scanner->lists[worker->index].nodes.count;
}

// Without dyld_stub_binder, as in a link without libSystem, all is bound at launch.
static void choose_stub_binder(const Scanner *scanner)
{
    MachoLink *link = scanner->link;
    MachoSymbol *binder = macho_find_symbol(link, "dyld_stub_binder");
    if (link->uses_chained_fixups || !binder || !binder->dylib)
        return;
    for (uint32_t i = 0; i < link->worker->runtime->worker_count; i++)
        VEC_EACH (symbol, &scanner->scanned[i].symbols)
            if (symbol_flags(*symbol) & SYM_NEEDS_STUB)
                link->stub_binder = binder;
    if (link->stub_binder)
        note_needs(scanner, link->worker, binder, SYM_NEEDS_GOT);
}

void macho_scan(MachoLink *link)
{
    Worker *worker = link->worker;
    uint32_t worker_count = worker->runtime->worker_count;
    Scanner scanner = {link, NEW_ARRAY(link->arena, Worklist, worker_count),
                       NEW_ARRAY(link->arena, WorkerSymbols, worker_count), macho_list_sections(link),
                       link->target.arch == MACHO_ARM64E ? SYM_NEEDS_AUTH_GOT : SYM_NEEDS_GOT};
    Traversal traversal = {scanner.sections.count + 1, seed_roots, visit_atoms, &scanner, scanner.lists};
    traverse(worker, "scan", &traversal);
    traversal.seed_count = 0;
    if (link->options->dead_strip && mark_supporters(&scanner))
        traverse(worker, "scan supporters", &traversal);
    choose_stub_binder(&scanner);
    link->scanned = macho_join_by_name(worker, scanner.scanned);
    VEC_EACH (symbol, &link->scanned)
        if (symbol_flags(*symbol) & SYM_BOUND)
            VEC_PUSH(link->arena, &link->imports, *symbol);
}
