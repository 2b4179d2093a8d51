// The scan over a run of relocations, written once and instantiated in each architecture's file.
#pragma once

#include "elf/reloc/policy.h"
#include "elf/select/scan.h"

struct ScanStep {
    const Link *link;
    Worker *worker;
    RelocSite site;
    uint32_t flags; // of the symbol
};

ALWAYS_INLINE void scan_need(const ScanStep *step, uint32_t needs)
{
    if ((step->flags & needs) != needs)
        record_needs(step->link, step->worker, step->site.run->file, step->site.reloc->symbol, needs);
}

ALWAYS_INLINE void scan_address(const ScanStep *step, const RelocSpec *spec, DynamicRelocCounts *counts)
{
    const RelocRun *run = step->site.run;
    if (UNLIKELY(step->flags & IS_IFUNC))
        scan_need(step, NEEDS_PLT | NEEDS_CANONICAL_PLT);
    switch (address_action(step->link, spec, step->flags, run->section)) {
    case ACTION_STATIC:
        return;
    case ACTION_RELATIVE:
        counts->relative++;
        break;
    case ACTION_SYMBOLIC:
        counts->symbolic++;
        break;
    case ACTION_STAND_IN:
        scan_need(step, step->flags & IS_FUNCTION ? NEEDS_PLT | NEEDS_CANONICAL_PLT : NEEDS_COPY);
        return;
    case ACTION_IMPOSSIBLE:
        if (!(step->flags & IS_MISSING))
            report_needs_pic(step->link, step->worker, run, step->site.reloc);
        return;
    }
    if (UNLIKELY(!(run->section->flags & SHF_WRITE)))
        note_text_relocation(step->link, step->worker, run, step->site.reloc, counts);
}

// Returns how many relocations it took.
ALWAYS_INLINE uint32_t scan_tls(const RelocModel *model, const ScanStep *step, const RelocSpec *spec)
{
    const Link *link = step->link;
    const RelocRun *run = step->site.run;
    const ElfReloc *reloc = step->site.reloc;
    if (spec->term != TERM_MODULE_ENTRY && !(step->flags & IS_TLS) &&
        (step->flags & (IS_DEFINED | IS_IMPORTED))) {
        report_reloc(link, step->worker, run, reloc,
                     "needs a thread-local (TLS) symbol, and this is not one");
        return 1;
    }
    if (spec->term < TERM_OFFSET_ENTRY) {
        bool is_known = spec->term == TERM_MODULE_OFFSET
                            ? !(step->flags & IS_IMPORTED)
                            : best_tls_model(link, step->flags) == TLS_LOCAL_EXEC;
        if (!is_known && !(step->flags & IS_MISSING))
            report_needs_pic(link, step->worker, run, reloc);
        return 1;
    }

    uint32_t length;
    TlsModel chosen = choose_tls_model(model, link, spec, step->site, step->flags, &length);
    if (chosen == TLS_LOCAL_EXEC)
        return length;
    // These sequences have parts far apart, which must all be rewritten or none.
    RelocTerm first_rewritten =
        link->target->keeps_module_offsets ? TERM_DESCRIPTOR_ENTRY : TERM_MODULE_ENTRY;
    if (chosen == TLS_AS_WRITTEN && spec->term >= first_rewritten &&
        best_tls_model(link, spec->term == TERM_MODULE_ENTRY ? 0 : step->flags) != TLS_AS_WRITTEN)
        report_reloc(link, step->worker, run, reloc, "is not in a code sequence that the ABI allows");
    else if (chosen == TLS_AS_WRITTEN && spec->base == BASE_NONE && link->is_pic && spec->size)
        report_needs_pic(link, step->worker, run, reloc);
    else if (spec->term == TERM_MODULE_ENTRY)
        set_once(&link->scanner->needs_tls_module);
    else if (spec->term == TERM_NEGATED_OFFSET_ENTRY)
        scan_need(step, NEEDS_NEGATED_TLS_OFFSET);
    else if (spec->term != TERM_DESCRIPTOR_CALL)
        scan_need(step, chosen == TLS_INITIAL_EXEC || spec->term == TERM_OFFSET_ENTRY ? NEEDS_TLS_OFFSET
                        : spec->term == TERM_PAIR_ENTRY                               ? NEEDS_TLS_PAIR
                                                                                      : NEEDS_TLS_DESCRIPTOR);
    return length;
}

ALWAYS_INLINE void scan_got_entry(const RelocModel *model, const ScanStep *step, const RelocSpec *spec)
{
    const Link *link = step->link;
    RelocBase base = model->got_entry_base ? model->got_entry_base(step->site) : spec->base;
    if (base == BASE_NONE && link->is_pic)
        report_needs_pic(link, step->worker, step->site.run, step->site.reloc);
    else if (!model->bypass_got || !may_bypass_got(link, step->flags) ||
             !model->can_bypass_got(link, step->site))
        scan_need(step, NEEDS_GOT);
}

ALWAYS_INLINE uint32_t scan_one(const RelocModel *model, const ScanStep *step, const RelocSpec *spec,
                                DynamicRelocCounts *counts)
{
    const Link *link = step->link;
    const RelocRun *run = step->site.run;
    if (UNLIKELY(spec->term == TERM_UNSUPPORTED || !range_fits(step->site.offset, spec->size, run->size))) {
        if (spec->term == TERM_NONE)
            return 1;
        report_malformed_reloc(link, step->worker, run, step->site.reloc);
        return run->count;
    }
    if (model->scan_special && spec->special && model->scan_special(step, spec))
        return 1;
    if (model->refuses_entry_addends && spec->field && UNLIKELY(step->site.reloc->addend) &&
        (spec->term == TERM_GOT_ENTRY || spec->term >= TERM_OFFSET_ENTRY))
        report_reloc(link, step->worker, run, step->site.reloc, "cannot have an addend");
    if (model->fields && spec->term == TERM_CALL &&
        UNLIKELY((step->flags & (IS_ABSOLUTE | IS_DEFINED)) == (IS_ABSOLUTE | IS_DEFINED)))
        set_once(&link->scanner->may_need_thunks);
    if (spec->base == BASE_GOT || spec->term == TERM_GOT || (model->fields && spec->base == BASE_GOT_PAGE))
        set_once(&link->scanner->needs_got_base);
    if (model->fields && is_moving_got_address(link, spec))
        counts->relative++;
    if (spec->term >= TERM_THREAD_OFFSET)
        return scan_tls(model, step, spec);
    if (UNLIKELY(step->flags & IS_TLS) && spec->term != TERM_NONE && spec->term != TERM_SIZE)
        report_reloc(link, step->worker, run, step->site.reloc,
                     "cannot refer to a thread-local (TLS) symbol");
    else if (spec->term == TERM_SYMBOL && is_bare_plt_call(model, link, spec, step->site, step->flags))
        scan_need(step, NEEDS_PLT);
    else if (spec->term == TERM_SYMBOL)
        scan_address(step, spec, counts);
    else if (spec->term == TERM_GOT_ENTRY)
        scan_got_entry(model, step, spec);
    else if (spec->term == TERM_CALL && (step->flags & (IS_PREEMPTIBLE | IS_IFUNC)))
        scan_need(step, NEEDS_PLT);
    else if (spec->term == TERM_CALL && UNLIKELY(step->flags & IS_ABSOLUTE))
        scan_address(step, spec, counts);
    return 1;
}

// Marks what the symbol keeps alive, and returns its flags.
ALWAYS_INLINE uint32_t reach_symbol(const Link *link, Worker *worker, const RelocRun *run,
                                    const ElfReloc *reloc)
{
    const InputFile *file = run->file;
    uint32_t flags;
    if (reloc->symbol >= file->first_global) {
        SymbolId id = file_global(file, reloc->symbol);
        flags = RELAXED(link->bindings[id].flags);
        if (!(flags & WAS_REACHED))
            reach_global(link, worker, id);
    } else {
        InputSection *section = symbol_section(link, file, reloc->symbol);
        flags = local_symbol_flags(&file->symbols[reloc->symbol], section);
        if (LIKELY(section != NULL))
            mark_section(link, worker, section);
    }
    if (UNLIKELY(flags & IS_DISCARDED))
        note_discarded_target(link, worker, run, reloc);
    return flags;
}

ALWAYS_INLINE void scan_run(const RelocModel *model, const Link *link, Worker *worker, const RelocRun *run)
{
    static const RelocSpec unsupported;
    const uint32_t *common = model->common_types;
    DynamicRelocCounts counts = {0};
    for (uint64_t i = 0; i < run->count;) {
        const ElfReloc *reloc = &run->relocs[i];
        if (UNLIKELY(reloc->symbol >= run->file->symbol_count)) {
            report_malformed_reloc(link, worker, run, reloc);
            break;
        }
        ScanStep step = {
            link, worker, {run, reloc, reloc->offset - run->start}, reach_symbol(link, worker, run, reloc)};
        uint32_t type = reloc->type;
        if (type == common[0])
            i += scan_one(model, &step, &model->specs[common[0]], &counts);
        else if (type == common[1])
            i += scan_one(model, &step, &model->specs[common[1]], &counts);
        else if (type == common[2])
            i += scan_one(model, &step, &model->specs[common[2]], &counts);
        else
            i += scan_one(model, &step, type < model->spec_count ? &model->specs[type] : &unsupported,
                          &counts);
    }
    if (counts.relative || counts.symbolic)
        record_dynamic_relocs(link, run->section, &counts);
}
