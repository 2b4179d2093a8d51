#include "elf/select/scan.h"

#include "elf/input/contents.h"
#include "elf/report/questions.h"
#include "elf/resolve/resolve.h"
#include "elf/select/frames.h"
#include "elf/select/references.h"

#define LOOK_AHEAD 4

void scanner_init(Link *link)
{
    Scanner *scanner = link->scanner = NEW(link->arena, Scanner);
    scanner->worklists = NEW_ARRAY(link->arena, Worklist, link->worker->runtime->worker_count);
    scanner->collects_garbage = link->options->gc_sections;
    VEC_EACH (file, &link->objects) {
        VEC_EACH (header, &(*file)->bounded_sections) {
            InputSection *section = file_section(*file, *header);
            if (!section || section->state == SECTION_DISCARDED)
                continue;
            const char *name = section_name(link, section);
            void **list = name_map_at(link->arena, &scanner->bounded, name, strlen(name));
            if (!*list) {
                *list = NEW(link->arena, SectionList);
                VEC_PUSH(link->arena, &scanner->bounded_names, name);
            }
            VEC_PUSH(link->arena, (SectionList *)*list, section);
        }
    }
}

const SectionList *sections_kept_by_bound(const Link *link, const Symbol *bound)
{
    size_t prefix = strlen(starts_with(bound->name, "__start_") ? "__start_" : "__stop_");
    const char *name = bound->name + prefix;
    // glibc's static library relies on its own being kept, whatever the option says.
    if (link->options->start_stop_gc && !starts_with(name, "__libc_"))
        return NULL;
    return name_map_get(&link->scanner->bounded, name, bound->length - prefix);
}

static void mark_bounded_sections(const Link *link, Worker *worker, const Symbol *bound)
{
    const SectionList *sections = sections_kept_by_bound(link, bound);
    for (uint32_t i = 0; sections && i < sections->count; i++)
        if (!(sections->items[i]->traits & TRAIT_IS_DEPENDENT))
            mark_section(link, worker, sections->items[i]);
}

void reach_global(const Link *link, Worker *worker, SymbolId id)
{
    Binding *binding = &link->bindings[id];
    uint32_t flags = atomic_fetch_or_explicit(&binding->flags, WAS_REACHED, memory_order_relaxed);
    if (flags & WAS_REACHED)
        return;
    // The section of an export is a root already.
    if (link->scanner->collects_garbage && !(flags & IS_EXPORTED) && link->defining_sections[id])
        mark_section(link, worker, link->defining_sections[id]);
    if (LIKELY(!(flags & IS_NOTEWORTHY)))
        return;
    if (RELAXED(link_symbol(link, id)->facts) & FACT_BOUNDS_SECTION)
        mark_bounded_sections(link, worker, link_symbol(link, id));
    else
        set_once(&link->scanner->has_references_to_report);
}

void record_needs(const Link *link, Worker *worker, const InputFile *file, uint32_t symbol, uint32_t needs)
{
    if (symbol >= file->first_global) {
        atomic_set_bits(&link->bindings[file_global(file, symbol)].flags, needs);
        return;
    }
    Binding *_Atomic *place = &link->files[file->id]->locals;
    if (!*place) {
        Binding *none = NULL;
        atomic_compare_exchange_strong(place, &none, NEW_ARRAY(&worker->arena, Binding, file->first_global));
    }
    atomic_set_bits(&(*place)[symbol].flags, needs);
}

void record_dynamic_relocs(const Link *link, InputSection *section, const DynamicRelocCounts *counts)
{
    InputFile *file = link->files[section->file];
    section->has_dynamic_relocs = true;
    if (counts->relative)
        atomic_fetch_add_explicit(&file->relative_relocs, counts->relative, memory_order_relaxed);
    if (counts->symbolic)
        atomic_fetch_add_explicit(&file->symbolic_relocs, counts->symbolic, memory_order_relaxed);
}

void note_text_relocation(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc,
                          DynamicRelocCounts *counts)
{
    if (counts->noted_text_relocation)
        return;
    counts->noted_text_relocation = true;
    set_once(&link->scanner->has_text_relocations);
    Report report = link->options->text_relocations;
    if (report != REPORT_IGNORE)
        report_text_relocation(link, worker, run, reloc,
                               report == REPORT_ERROR ? SEVERITY_ERROR : SEVERITY_WARNING);
}

void note_discarded_target(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc)
{
    // Compilers put the exception tables of all functions in one section, COMDAT ones included.
    // So too with PowerPC's address constants and function descriptors.
    const char *name = section_name(link, run->section);
    if (reloc->type && run->section->kind != SECTION_EH_FRAME && !starts_with(name, ".gcc_except_table") &&
        !same_text(name, ".toc") && !same_text(name, ".opd"))
        report_reloc(link, worker, run, reloc, "refers to a discarded section");
}

// A live function keeps its exception table and its personality routine.
static void scan_frames(const Link *link, Worker *worker, const InputFile *file, const InputSection *function)
{
    for (uint32_t next = function->detail; next;) {
        const Fde *fde = &file->frames->fdes.items[next - 1];
        Cie *cie = &file->frames->cies.items[fde->cie];
        RelocRun run = frame_record_relocs(file, &fde->record);
        run.relocs++;
        if (--run.count)
            link->target->relocs->scan(link, worker, &run);
        if (!RELAXED(cie->is_scanned) && !atomic_exchange(&cie->is_scanned, true)) {
            run = frame_record_relocs(file, &cie->record);
            link->target->relocs->scan(link, worker, &run);
        }
        next = fde->next_to_scan;
    }
}

static void mark_dependents(const Link *link, Worker *worker, const InputFile *file,
                            const InputSection *section)
{
    uint32_t owner = (uint32_t)(section - file->sections);
    for (uint32_t i = first_dependent(file, section);
         i < file->dependents.count && file->dependents.items[i].owner == owner; i++)
        mark_section(link, worker, &file->sections[file->dependents.items[i].dependent]);
}

static void visit_section(const Link *link, Worker *worker, InputSection *section)
{
    const InputFile *file = link->files[section->file];
    if (UNLIKELY(section->traits & TRAIT_HAS_DEPENDENTS))
        mark_dependents(link, worker, file, section);
    if (section->kind != SECTION_REGULAR || !(section->flags & SHF_ALLOC))
        return;
    if (section->reloc_count) {
        RelocRun run = {file,
                        section,
                        section_relocs(link, worker, section, section->data, section->size),
                        section->reloc_count,
                        section->data,
                        0,
                        section->size};
        link->target->relocs->scan(link, worker, &run);
    }
    if (section->detail)
        scan_frames(link, worker, file, section);
}

static void visit_batch(void *context, Worker *worker, void *const *nodes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        __builtin_prefetch(((const InputSection *)nodes[i])->relocs);
    for (uint32_t i = 0; i < count; i++)
        visit_section(context, worker, nodes[i]);
}

// A section that is not loaded is kept, but keeps nothing alive.
static bool is_root(const Link *link, const InputSection *section)
{
    return (section->traits & TRAIT_KEEP) || !link->scanner->collects_garbage ||
           (!(section->flags & SHF_ALLOC) && !(section->traits & TRAIT_IS_DEPENDENT));
}

static void visit_roots(void *context, Worker *worker, uint32_t position)
{
    const Link *link = context;
    const InputFile *file = link->objects.items[position];
    if (file == link->internal) {
        VEC_EACH (id, &link->resolver->kept)
            reach_global(link, worker, *id);
        for (uint32_t i = 0; i < file->owned_count; i++)
            if (RELAXED(link->bindings[file->owned[i].id].flags) & IS_EXPORTED)
                reach_global(link, worker, file->owned[i].id);
        return;
    }
    for (uint32_t i = 0; i < file->section_count; i++) {
        InputSection *section = &file->sections[i];
        if (i + LOOK_AHEAD < file->section_count)
            __builtin_prefetch(section[LOOK_AHEAD].relocs);
        if (RELAXED(section->state) != SECTION_UNREACHED || !is_root(link, section))
            continue;
        atomic_store_explicit(&section->state, SECTION_LIVE, memory_order_relaxed);
        visit_section(link, worker, section);
    }
}

static void print_collected_sections(Link *link)
{
    VEC_EACH (file, &link->objects)
        for (uint32_t i = 0; i < (*file)->section_count && *file != link->internal; i++)
            if ((*file)->sections[i].state == SECTION_UNREACHED && (*file)->sections[i].size)
                diag_note(link->worker, 0, "removing unused section %s:(%s)",
                          file_display_name(link->arena, *file), section_name(link, &(*file)->sections[i]));
}

bool scan_sections(Link *link)
{
    traverse(link->worker, "scan",
             &(Traversal){link->objects.count, visit_roots, visit_batch, link, link->scanner->worklists});
    if (link->options->print_gc_sections)
        print_collected_sections(link);
    answer_about_sections(link);
    report_references(link);
    return diag_checkpoint(link->worker);
}
