#include "elf/synthetic/plt.h"

#include "elf/synthetic/internal.h"

void choose_plt(Link *link)
{
    link->slots->has_landing_pads |=
        link->options->ibt_plt && (link->target->machine == EM_X86_64 || link->target->machine == EM_386);
    if (!link->options->retpoline_plt)
        return;
    if (!link->target->plt->retpoline) {
        diag_error(link->worker, 0, "unsupported option: -z retpolineplt (%s has no such PLT)",
                   link->target->emulation);
        return;
    }
    Target *target = NEW(link->arena, Target);
    *target = *link->target;
    target->plt = target->plt->retpoline;
    link->target = target;
}

static uint64_t jump_size(const Link *link)
{
    const PltHooks *hooks = link->target->plt;
    return link->slots->has_landing_pads ? hooks->jump_size_with_landing_pad : hooks->jump_size;
}

static bool is_unaided(const Link *link, const Slots *slots)
{
    return link->target->pic_plt_needs_register && link->is_pic && slots->plt_kind == PLT_IFUNC &&
           (RELAXED(slots->binding->flags) & NEEDS_CANONICAL_PLT);
}

uint32_t plt_jump_positions(const Link *link, const Slots *slots)
{
    return is_unaided(link, slots) ? (uint32_t)(link->target->plt->unaided_jump_size / jump_size(link)) : 1;
}

static uint64_t lazy_entry_offset(const PltHooks *hooks, uint64_t index)
{
    uint64_t short_count = hooks->long_entry_size ? min_u64(index, hooks->short_entry_count) : index;
    return hooks->header_size + short_count * hooks->entry_size +
           (index - short_count) * hooks->long_entry_size;
}

void size_plt(Link *link)
{
    const SlotTable *table = link->slots;
    const PltHooks *hooks = link->target->plt;
    if (table->lazy_count)
        synthetic_require(link, SYNTHETIC_PLT, lazy_entry_offset(hooks, table->lazy_count), NULL);
    if (table->has_landing_pads)
        synthetic_require(link, SYNTHETIC_PLT_SEC, table->lazy_count * jump_size(link), NULL);
    synthetic_require(link, SYNTHETIC_PLT_GOT, table->jump_count * jump_size(link), NULL);
}

static uint64_t lazy_entry_address(const Link *link, const Slots *slots)
{
    return synthetic_address(link, SYNTHETIC_PLT) + lazy_entry_offset(link->target->plt, slots->plt);
}

SyntheticKind plt_section_of(const Link *link, const Slots *slots)
{
    if (slots->plt_kind != PLT_LAZY)
        return SYNTHETIC_PLT_GOT;
    return link->slots->has_landing_pads ? SYNTHETIC_PLT_SEC : SYNTHETIC_PLT;
}

uint64_t plt_entry_address(const Link *link, const Slots *slots)
{
    SyntheticKind kind = plt_section_of(link, slots);
    return kind == SYNTHETIC_PLT ? lazy_entry_address(link, slots)
                                 : synthetic_address(link, kind) + slots->plt * jump_size(link);
}

uint64_t plt_lazy_address(const Link *link, const Slots *slots)
{
    if (link->target->plt->lazy_slots_lead_to_header)
        return synthetic_address(link, SYNTHETIC_PLT);
    return lazy_entry_address(link, slots) +
           (link->slots->has_landing_pads ? 0 : link->target->plt->lazy_offset);
}

void write_plt(const Link *link, Worker *worker, SyntheticKind kind, uint8_t *to)
{
    const SlotTable *table = link->slots;
    const PltHooks *hooks = link->target->plt;
    uint64_t start = synthetic_address(link, kind);
    bool is_lazy = kind == SYNTHETIC_PLT;
    bool reaches = !is_lazy || hooks->write_header(link, &(PltStub){to, start});
    VEC_EACH (slots, &table->symbols) {
        if (is_lazy ? slots->plt_kind != PLT_LAZY
                    : slots->plt_kind == PLT_NONE || plt_section_of(link, slots) != kind)
            continue;
        uint64_t address = is_lazy ? lazy_entry_address(link, slots) : slots->plt_address;
        uint64_t slot = slots->plt_kind == PLT_INDIRECT
                            ? got_entry_address(link, slots->got)
                            : table->got_base + (uint64_t)slots->got_plt * table->word_size;
        PltStub stub = {to + (address - start), address, slot, start, slots->plt};
        reaches &= (is_lazy                   ? hooks->write_lazy_entry
                    : is_unaided(link, slots) ? hooks->write_unaided_jump
                                              : hooks->write_jump)(link, &stub);
    }
    if (!reaches)
        diag_error(worker, 0, "%s is too far from the GOT", section_name(link, link_synthetic(link, kind)));
}
