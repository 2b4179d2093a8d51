// What the scan and the writer do with relocations under -r, for any architecture.
#include "elf/relocatable/object.h"

#include "elf/reloc/scan_loop.h"
#include "elf/relocatable/kept.h"

static bool check_reloc(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc)
{
    const RelocSpec *spec = reloc_spec(link->target->relocs, reloc->type);
    if (spec->term != TERM_UNSUPPORTED && reloc->symbol < run->file->symbol_count &&
        (spec->term == TERM_NONE || range_fits(reloc->offset - run->start, spec->size, run->size)))
        return true;
    report_malformed_reloc(link, worker, run, reloc);
    return false;
}

static void mark_referents(const Link *link, Worker *worker, const RelocRun *run)
{
    for (uint32_t i = 0; i < run->count && check_reloc(link, worker, run, &run->relocs[i]); i++)
        reach_symbol(link, worker, run, &run->relocs[i]);
}

// A field changes only if its referent is gone, or if it holds a REL addend that now counts from elsewhere.
static void adjust_fields(const Link *link, Worker *worker, const RelocRun *run, uint64_t dead_value)
{
    for (uint32_t i = 0; i < run->count; i++) {
        const ElfReloc *reloc = &run->relocs[i];
        if (!check_reloc(link, worker, run, reloc))
            return;
        const RelocSpec *spec = reloc_spec(link->target->relocs, reloc->type);
        RelocSpec field = {.size = spec->size};
        if (!field.size || spec->term == TERM_NONE)
            continue;
        uint8_t *place = run->output + (reloc->offset - run->start);
        ElfReloc record = *reloc;
        if (!translate_reference(link, run->file, &record)) {
            if (!spec->field)
                store_uint(place, dead_value, field.size, link->form.big_endian);
        } else if (!link->target->has_addends && record.addend != reloc->addend) {
            field.check = field.size < elf_word_size(link->form) ? CHECK_EITHER : CHECK_NONE;
            if (!spec->field)
                store_uint(place, (uint64_t)record.addend, field.size, link->form.big_endian);
            if (!(spec->field ? link->target->store_addend(reloc->type, place, record.addend)
                              : reloc_value_fits(&field, (uint64_t)record.addend)))
                report_reloc(link, worker, run, reloc, "needs the addend %lld, which its field cannot hold",
                             (long long)record.addend);
        }
    }
}

static void adjust_loaded_fields(const Link *link, Worker *worker, const RelocRun *run)
{
    adjust_fields(link, worker, run, 0);
}

void object_prepare(Link *link)
{
    RelocHooks *hooks = NEW(link->arena, RelocHooks);
    *hooks = *link->target->relocs;
    hooks->scan = mark_referents;
    hooks->apply = adjust_loaded_fields;
    hooks->apply_unloaded = adjust_fields;
    Target *target = NEW(link->arena, Target);
    *target = *link->target;
    target->relocs = hooks;
    link->target = target;
    link->kept_relocs = NEW(link->arena, KeptRelocs);
}
