#include "pe/select/scan.h"

#include "base/sort.h"
#include "passes/worklist.h"
#include "pe/arch/target.h"
#include "pe/diagnose/messages.h"
#include "pe/input/object.h"
#include "pe/layout/groups.h"
#include "pe/resolve/symbols.h"

#define LOOK_AHEAD 8

typedef struct {
    _Alignas(64) PeReferences undefined, auto_imports;
} Findings;

typedef struct {
    PeLink *link;
    bool collects;
    Worklist *lists;    // by worker
    Findings *findings; // likewise
} Scanner;

static void mark(const Scanner *scanner, Worker *worker, PeSection *section)
{
    if (scanner->collects && section->group < PE_GROUP_COUNT &&
        atomic_set_bits(&section->state, PE_SECTION_LIVE))
        VEC_PUSH(&worker->arena, &scanner->lists[worker->index].nodes, section);
}

// An import's plain name leads on to its slot, which another file may define.
static void use_symbol(const Scanner *scanner, Worker *worker, PeSymbol *symbol)
{
    while (symbol->kind == PE_SYMBOL_IMPORTED && atomic_set_bits(&symbol->facts, PE_FACT_USED))
        symbol = pe_symbol(scanner->link, (PeSymbolId)symbol->value);
    if (symbol->kind == PE_SYMBOL_IN_SECTION)
        mark(scanner, worker, symbol->section);
}

static bool is_weak_record(const PeFile *file, uint32_t index)
{
    return file->kind == PE_FILE_OBJECT && pe_record(file, index).storage_class == COFF_CLASS_WEAK;
}

// Returns what it adds to the section's state.
static uint32_t scan_unusual(const Scanner *scanner, Worker *worker, PeReference reference)
{
    Findings *findings = &scanner->findings[worker->index];
    PeSymbol *symbol = pe_symbol(scanner->link, reference.symbol);
    uint32_t facts = RELAXED(symbol->facts);
    use_symbol(scanner, worker, symbol);
    if (symbol->kind == PE_SYMBOL_UNDEFINED ||
        ((facts & PE_FACT_NULL) && !is_weak_record(reference.section->file, reference.reloc->symbol))) {
        VEC_PUSH(&worker->arena, &findings->undefined, reference);
    } else if (facts & PE_FACT_AUTO_IMPORT) {
        VEC_PUSH(&worker->arena, &findings->auto_imports, reference);
        return PE_SECTION_PINNED;
    }
    return 0;
}

static void scan_section(const Scanner *scanner, Worker *worker, PeSection *section)
{
    const PeLink *link = scanner->link;
    const PeFile *file = section->file;
    for (PeSection *child = section->first_child; scanner->collects && child; child = child->next_sibling)
        mark(scanner, worker, child);
    if (section->group >= PE_GROUP_DEBUG)
        return;
    // An .eh_frame describes functions, but does not need them.
    bool needs_code = section->group != PE_GROUP_EH_FRAME;
    uint32_t state = 0;
    for (uint32_t i = 0; i < section->reloc_count; i++) {
        const CoffReloc *reloc = &section->relocs[i];
        if (i + LOOK_AHEAD < section->reloc_count && reloc[LOOK_AHEAD].symbol < file->symbol_count)
            __builtin_prefetch(&pe_symbol(link, file->globals[reloc[LOOK_AHEAD].symbol])->facts);
        const PeRelocSpec *spec = pe_reloc_spec(link->target, reloc->type);
        // A bad one is reported when it is applied.
        if (UNLIKELY(reloc->symbol >= file->symbol_count))
            continue;
        if (pe_is_address(spec))
            state |= PE_SECTION_REBASED;
        else if (UNLIKELY(spec->kind == PE_RELOC_BRANCH_19 || spec->kind == PE_RELOC_BRANCH_14))
            state |= PE_SECTION_BRANCHES;
        PeSymbolId id = file->globals[reloc->symbol];
        if (id) {
            const PeSymbol *symbol = pe_symbol(link, id);
            if (LIKELY(symbol->kind == PE_SYMBOL_IN_SECTION &&
                       !(RELAXED(symbol->facts) & PE_FACT_AUTO_IMPORT)))
                mark(scanner, worker, symbol->section);
            else
                state |= scan_unusual(scanner, worker, (PeReference){section, reloc, id});
        } else if (scanner->collects) {
            PeSection *target = file->sections[pe_section_of_record(file, reloc->symbol)];
            if (target && (needs_code || !(target->flags & COFF_SECTION_CODE)))
                mark(scanner, worker, target);
        }
    }
    if (state)
        atomic_set_bits(&section->state, state);
}

static void visit(void *context, Worker *worker, void *const *nodes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        __builtin_prefetch(((const PeSection *)nodes[i])->relocs);
    for (uint32_t i = 0; i < count; i++)
        scan_section(context, worker, nodes[i]);
}

static void seed(void *context, Worker *worker, uint32_t index)
{
    const Scanner *scanner = context;
    const PeLink *link = scanner->link;
    const PeFile *file = link->files.items[index];
    if (file == link->internal)
        VEC_EACH (id, &link->roots)
            use_symbol(scanner, worker, pe_symbol(link, *id));
    VEC_EACH (place, &file->kept) {
        PeSection *section = *place;
        if (section->group >= PE_GROUP_COUNT)
            continue;
        if (!scanner->collects)
            scan_section(scanner, worker, section);
        else if (!section->parent && !pe_group_info(section->group)->is_collectable)
            mark(scanner, worker, section);
    }
}

static int compare_references(const void *a, const void *b, const void *context)
{
    (void)context;
    const PeReference *left = a, *right = b;
    int order = compare_u64(DIAG_ORDER(left->section->file->id, left->section->number),
                            DIAG_ORDER(right->section->file->id, right->section->number));
    return order ? order : compare_u64((uintptr_t)left->reloc, (uintptr_t)right->reloc);
}

static void add_all(Arena *arena, PeReferences *all, const PeReferences *some)
{
    VEC_EACH (reference, some)
        VEC_PUSH(arena, all, *reference);
}

static void list_collected(PeLink *link)
{
    VEC_EACH (file, &link->files)
        VEC_EACH (section, &(*file)->kept)
            if (!pe_is_live(*section) && (*section)->size && (*section)->group < PE_GROUP_COUNT)
                text_format(link->arena, &link->worker->runtime->printed, "removing unused section %s:(%s)\n",
                            pe_file_name(link->arena, *file), (*section)->name);
}

bool pe_scan(PeLink *link, PeReferences *auto_imports)
{
    Arena *arena = link->arena;
    uint32_t workers = link->worker->runtime->worker_count;
    Scanner scanner = {link, link->options->gc_sections, NEW_ARRAY(arena, Worklist, workers),
                       NEW_ARRAY(arena, Findings, workers)};
    traverse(link->worker, "scan", &(Traversal){link->files.count, seed, visit, &scanner, scanner.lists});
    PeReferences undefined = {0};
    for (uint32_t i = 0; i < workers; i++) {
        add_all(arena, &undefined, &scanner.findings[i].undefined);
        add_all(arena, auto_imports, &scanner.findings[i].auto_imports);
    }
    sort_stable(arena, undefined.items, undefined.count, sizeof(PeReference), compare_references, NULL);
    sort_stable(arena, auto_imports->items, auto_imports->count, sizeof(PeReference), compare_references,
                NULL);
    pe_report_undefined(link, &undefined);
    if (link->options->print_gc_sections)
        list_collected(link);
    return true;
}
