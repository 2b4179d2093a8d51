// Applying a run of relocations, written once and instantiated in each architecture's file.
// The output is a pure function of the input and the address tables.
#pragma once

#include "elf/reloc/referent.h"
#include "elf/synthetic/slots.h"

struct ApplyStep {
    const Link *link;
    Worker *worker;
    RelocSite site;
    Referent referent;
};

ALWAYS_INLINE void store_instruction(const RelocModel *model, const ApplyStep *step, const RelocSpec *spec,
                                     uint64_t value)
{
    RelocSite site = step->site;
    ElfForm form = {step->link->form.is_64, model->big_endian};
    bool fits = model->store_special && !model->fields[spec->field].runs[0].width
                    ? model->store_special(step, spec, value)
                    : store_operand(form, model->fields, spec, site.run->output + site.offset, value);
    if (UNLIKELY(!fits))
        report_overflow(step->link, step->worker, site.run, site.reloc, value);
}

// One copy for all the rows that are not known where the loop is compiled.
__attribute__((noinline, unused)) static void
store_any_instruction(const RelocModel *model, const ApplyStep *step, const RelocSpec *spec, uint64_t value)
{
    store_instruction(model, step, spec, value);
}

ALWAYS_INLINE void store_field(const RelocModel *model, const ApplyStep *step, const RelocSpec *spec,
                               uint64_t value)
{
    if (model->fields && spec->field) {
        if (__builtin_constant_p(spec->field))
            store_instruction(model, step, spec, value);
        else
            store_any_instruction(model, step, spec, value);
        return;
    }
    // In a 32-bit address space, addresses and distances wrap around.
    if (UNLIKELY(!reloc_value_fits(spec, value)) &&
        (!model->fields || step->link->form.is_64 ||
         !reloc_value_fits(spec, (uint64_t)sign_extend(value, 32))))
        report_overflow(step->link, step->worker, step->site.run, step->site.reloc, value);
    store_uint(step->site.run->output + step->site.offset, value, spec->size, model->big_endian);
}

ALWAYS_INLINE void store_term(const RelocModel *model, const ApplyStep *step, const RelocSpec *spec,
                              RelocBase base, uint64_t term)
{
    uint64_t origin = model->fields
                          ? reloc_origin(step->link, base, step->site.run->address + step->site.offset)
                      : base == BASE_PLACE ? step->site.run->address + step->site.offset
                      : base == BASE_GOT   ? step->link->slots->got_base
                                           : 0;
    store_field(model, step, spec, term + (uint64_t)step->site.reloc->addend - origin);
}

// An undefined weak thread-local has no offset. Code that guards its use never needs one.
static inline uint64_t tls_offset_from(Referent referent, uint64_t origin)
{
    return referent.flags & IS_DEFINED ? referent.address - origin : 0;
}

// Returns how many relocations it took.
ALWAYS_INLINE uint32_t apply_tls(const RelocModel *model, const ApplyStep *step, const RelocSpec *spec)
{
    const Link *link = step->link;
    const SlotTable *table = link->slots;
    uint64_t thread_offset = tls_offset_from(step->referent, table->thread_pointer);
    if (spec->term == TERM_NEGATED_THREAD_OFFSET) {
        store_field(model, step, spec, -(thread_offset + (uint64_t)step->site.reloc->addend));
        return 1;
    }
    if (spec->term < TERM_OFFSET_ENTRY) {
        // In an executable, local-dynamic code has been rewritten to start from the thread pointer.
        bool from_thread = spec->term == TERM_THREAD_OFFSET ||
                           (link->options->kind != OUTPUT_SHARED && !link->target->keeps_module_offsets &&
                            (step->site.run->section->flags & SHF_EXECINSTR));
        store_term(model, step, spec, BASE_NONE,
                   from_thread ? thread_offset : tls_offset_from(step->referent, module_origin(link)));
        return 1;
    }

    const Slots *slots = &table->symbols.items[step->referent.slots];
    uint32_t length;
    TlsModel chosen = choose_tls_model(model, link, spec, step->site, step->referent.flags, &length);
    if (model->rewrite_tls && chosen != TLS_AS_WRITTEN) {
        uint64_t value =
            chosen == TLS_LOCAL_EXEC ? thread_offset : got_entry_address(link, slots->tls_offset);
        if (!model->rewrite_tls(link, step->site, chosen, value))
            report_overflow(link, step->worker, step->site.run, step->site.reloc, value);
    } else if (spec->term != TERM_DESCRIPTOR_CALL) {
        uint32_t entry = spec->term == TERM_OFFSET_ENTRY           ? slots->tls_offset
                         : spec->term == TERM_NEGATED_OFFSET_ENTRY ? slots->negated_tls_offset
                         : spec->term == TERM_PAIR_ENTRY           ? slots->tls_pair
                         : spec->term == TERM_MODULE_ENTRY         ? table->tls_module
                                                                   : slots->tls_descriptor;
        store_term(model, step, spec, spec->base, got_entry_address(link, entry));
    }
    return length;
}

ALWAYS_INLINE void apply_got_entry(const RelocModel *model, const ApplyStep *step, const RelocSpec *spec)
{
    const Link *link = step->link;
    if (!model->bypass_got || !may_bypass_got(link, step->referent.flags) ||
        !model->can_bypass_got(link, step->site))
        store_term(model, step, spec, model->got_entry_base ? model->got_entry_base(step->site) : spec->base,
                   got_entry_address(link, link->slots->symbols.items[step->referent.slots].got));
    else if (!model->bypass_got(link, step->site, step->referent.address))
        link->slots->relaxed_too_far = true;
}

ALWAYS_INLINE uint32_t apply_one(const RelocModel *model, const ApplyStep *step, const RelocSpec *spec)
{
    const Link *link = step->link;
    const Referent *referent = &step->referent;
    const RelocRun *run = step->site.run;
    // The scan has checked this, but the file may have been written to since.
    if (UNLIKELY(!range_fits(step->site.offset, spec->size, run->size)))
        return 1;
    if (model->apply_special && spec->special && model->apply_special(step, spec))
        return 1;
    switch ((RelocTerm)spec->term) {
    case TERM_UNSUPPORTED:
    case TERM_NONE:
        break;
    case TERM_SYMBOL:
        if (is_bare_plt_call(model, link, spec, step->site, referent->flags))
            store_term(model, step, spec, spec->base,
                       link->slots->symbols.items[referent->slots].plt_address);
        else if (UNLIKELY(referent->flags & IS_PREEMPTIBLE) &&
                 address_action(link, spec, referent->flags, run->section) == ACTION_SYMBOLIC)
            store_field(model, step, spec,
                        link->target->has_addends ? 0 : (uint64_t)step->site.reloc->addend);
        else
            store_term(model, step, spec, spec->base, referent->address);
        break;
    case TERM_CALL:
        if (referent->flags & NEEDS_PLT)
            store_term(model, step, spec, spec->base,
                       link->slots->symbols.items[referent->slots].plt_address);
        else if (LIKELY(referent->flags & IS_DEFINED))
            store_term(model, step, spec, spec->base, referent->address);
        else // never called, so it need not reach address 0
            store_term(model, step, &(RelocSpec){.size = spec->size, .field = spec->field}, spec->base, 0);
        break;
    case TERM_GOT_ENTRY:
        apply_got_entry(model, step, spec);
        break;
    case TERM_GOT:
        store_term(model, step, spec, spec->base, model->fields ? got_origin(link) : link->slots->got_base);
        break;
    case TERM_SIZE:
        store_term(model, step, spec, BASE_NONE, referent_size(link, run->file, step->site.reloc->symbol));
        break;
    default:
        return apply_tls(model, step, spec);
    }
    return 1;
}

ALWAYS_INLINE void apply_run(const RelocModel *model, const Link *link, Worker *worker,
                             const RelocRun *shared_run)
{
    // A private copy, which the compiler knows that stores to the output cannot change.
    const RelocRun run = *shared_run;
    const uint32_t *common = model->common_types;
    for (uint64_t i = 0; i < run.count;) {
        const ElfReloc *reloc = &run.relocs[i];
        uint32_t type = reloc->type;
        if (UNLIKELY(reloc->symbol >= run.file->symbol_count || type >= model->spec_count))
            break;
        ApplyStep step = {link,
                          worker,
                          {shared_run, reloc, reloc->offset - run.start},
                          find_referent(link, run.file, reloc->symbol, reloc->addend)};
        if (type == common[0])
            i += apply_one(model, &step, &model->specs[common[0]]);
        else if (type == common[1])
            i += apply_one(model, &step, &model->specs[common[1]]);
        else if (type == common[2])
            i += apply_one(model, &step, &model->specs[common[2]]);
        else
            i += apply_one(model, &step, &model->specs[type]);
    }
}

// Debug data names a few section symbols again and again, so their lookups are kept.
typedef struct {
    uint32_t symbol; // 0 for an empty entry
    uint64_t address;
    const MergeInput *merged; // if not null, `address` is that of the output section
} KnownSymbol;

#define KNOWN_SYMBOLS 64

static inline void learn_symbol(const Link *link, const InputFile *file, uint32_t index, Referent referent,
                                KnownSymbol *known)
{
    const InputSection *section = index < file->first_global ? symbol_section(link, file, index) : NULL;
    if (!section || section->kind != SECTION_MERGE || elf_symbol_type(&file->symbols[index]) != STT_SECTION)
        *known = (KnownSymbol){index, referent.address, NULL};
    else if (!file->symbols[index].value)
        *known = (KnownSymbol){index, link->outputs.items[section->output]->address,
                               merge_input_of(link, section)};
}

// Returns false if the relocation is malformed.
ALWAYS_INLINE bool apply_unloaded_one(const RelocModel *model, const Link *link, Worker *worker,
                                      RelocSite site, uint64_t dead_value, KnownSymbol *known)
{
    const RelocRun *run = site.run;
    const ElfReloc *reloc = site.reloc;
    const RelocSpec *spec = reloc_spec(link->target->relocs, reloc->type);
    if (spec->term == TERM_NONE)
        return true;
    if (spec->term == TERM_UNSUPPORTED || reloc->symbol >= run->file->symbol_count ||
        !range_fits(site.offset, spec->size, run->size)) {
        report_malformed_reloc(link, worker, run, reloc);
        return false;
    }
    ApplyStep step = {link, worker, site, find_referent(link, run->file, reloc->symbol, reloc->addend)};
    Referent *referent = &step.referent;
    if (UNLIKELY(link->folder) && describes_folded_code(link, run->section, reloc->symbol))
        referent->flags |= IS_DISCARDED;
    if ((referent->flags & IS_DISCARDED) &&
        !find_kept_copy(link, run->file, reloc->symbol, &referent->address)) {
        if (model->fields && spec->field)
            store_any_instruction(model, &step, spec, 0);
        else
            store_uint(run->output + site.offset, dead_value, spec->size, model->big_endian);
    } else if (spec->term == TERM_SYMBOL || spec->term == TERM_CALL) {
        if (!(referent->flags & IS_DISCARDED))
            learn_symbol(link, run->file, reloc->symbol, *referent, known);
        store_term(model, &step, spec, spec->base, referent->address);
    } else if (spec->term == TERM_MODULE_OFFSET) {
        store_term(model, &step, spec, BASE_NONE, tls_offset_from(*referent, module_origin(link)));
    } else if (spec->term == TERM_GOT || spec->term == TERM_SIZE) {
        apply_one(model, &step, spec);
    } else {
        report_reloc(link, worker, run, reloc, "cannot be used in a section that is not loaded");
    }
    return true;
}

// The common case: a plain address of a symbol seen before. Returns false if this is anything else.
ALWAYS_INLINE bool apply_known(const RelocModel *model, const RelocSpec *spec, const RelocRun *run,
                               const ElfReloc *reloc, const KnownSymbol *known)
{
    uint64_t offset = reloc->offset - run->start, addend = (uint64_t)reloc->addend;
    if (known->symbol != reloc->symbol || !range_fits(offset, spec->size, run->size))
        return false;
    if (known->merged) {
        if (addend > known->merged->size)
            return false;
        addend = merge_translate(known->merged, (uint32_t)addend);
    }
    uint64_t value = known->address + addend;
    if (!reloc_value_fits(spec, value))
        return false;
    store_uint(run->output + offset, value, spec->size, model->big_endian);
    return true;
}

// The last two of the model's common types are its absolute ones.
ALWAYS_INLINE void apply_unloaded_run(const RelocModel *model, const Link *link, Worker *worker,
                                      const RelocRun *shared_run, uint64_t dead_value)
{
    const RelocRun run = *shared_run;
    const uint32_t *common = model->common_types;
    KnownSymbol cache[KNOWN_SYMBOLS] = {{0}};
    for (uint32_t i = 0; i < run.count; i++) {
        const ElfReloc *reloc = &run.relocs[i];
        KnownSymbol *known = &cache[reloc->symbol % KNOWN_SYMBOLS];
        if (reloc->type == common[3] ? apply_known(model, &model->specs[common[3]], &run, reloc, known)
                                     : reloc->type == common[2] &&
                                           apply_known(model, &model->specs[common[2]], &run, reloc, known))
            continue;
        if (!apply_unloaded_one(model, link, worker,
                                (RelocSite){shared_run, reloc, reloc->offset - run.start}, dead_value, known))
            return;
    }
}

// Defines PREFIX_scan, PREFIX_apply and PREFIX_apply_unloaded for a RelocModel.
#define DEFINE_RELOC_LOOPS(prefix, model)                                                                    \
    static void prefix##_scan(const Link *link, Worker *worker, const RelocRun *run)                         \
    {                                                                                                        \
        scan_run(&(model), link, worker, run);                                                               \
    }                                                                                                        \
    static void prefix##_apply(const Link *link, Worker *worker, const RelocRun *run)                        \
    {                                                                                                        \
        apply_run(&(model), link, worker, run);                                                              \
    }                                                                                                        \
    static void prefix##_apply_unloaded(const Link *link, Worker *worker, const RelocRun *run,               \
                                        uint64_t dead_value)                                                 \
    {                                                                                                        \
        apply_unloaded_run(&(model), link, worker, run, dead_value);                                         \
    }

// Defines an architecture's RelocHooks from its RelocModel, and the hooks' other members.
#define DEFINE_RELOC_HOOKS(hooks, model, ...)                                                                \
    DEFINE_RELOC_LOOPS(hooks, model)                                                                         \
    const RelocHooks hooks = {                                                                               \
        .scan = hooks##_scan, .apply = hooks##_apply, .apply_unloaded = hooks##_apply_unloaded, __VA_ARGS__}
