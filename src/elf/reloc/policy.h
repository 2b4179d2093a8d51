// What to do about a reference, by the kind of output, symbol and reference. It is the same for every
// architecture. The scan and the writer both ask, and get one answer, since it depends only on what was
// final before the scan.
#pragma once

#include "elf/reloc/reloc.h"

// For a relocation that takes a symbol's own address.
typedef enum {
    ACTION_STATIC,   // the value is known at link time
    ACTION_RELATIVE, // the loader adds the load address
    ACTION_SYMBOLIC, // the loader looks the symbol up
    ACTION_STAND_IN, // the executable gives an import a fixed address: a copy, or a PLT entry
    ACTION_IMPOSSIBLE,
} AddressAction;

ALWAYS_INLINE AddressAction address_action(const Link *link, const RelocSpec *spec, uint32_t flags,
                                           const InputSection *section)
{
    bool is_relative = spec->base != BASE_NONE;
    bool is_pointer = !is_relative && !spec->field && spec->size == elf_word_size(link->form) &&
                      section->kind != SECTION_EH_FRAME;
    if (!(flags & IS_PREEMPTIBLE)) {
        if (!link->is_pic || (flags & IS_DISCARDED))
            return ACTION_STATIC;
        // Code may hold a distance to an undefined weak symbol if it tests the symbol before using it.
        if (flags & IS_ABSOLUTE)
            return is_relative && (flags & IS_DEFINED) ? ACTION_IMPOSSIBLE : ACTION_STATIC;
        return is_relative ? ACTION_STATIC : is_pointer ? ACTION_RELATIVE : ACTION_IMPOSSIBLE;
    }
    if (is_pointer && (section->flags & SHF_WRITE))
        return ACTION_SYMBOLIC;
    if (link->target->dynamic.distance && link->is_pic && spec->base == BASE_PLACE &&
        spec->size == elf_word_size(link->form) && section->kind != SECTION_EH_FRAME)
        return ACTION_SYMBOLIC;
    // Position-dependent code has no room for an address that only the loader might find.
    if (!link->is_pic && !(flags & IS_IMPORTED))
        return ACTION_STATIC;
    bool plt_is_callable =
        (!link->is_pic || !link->target->pic_plt_needs_register) && !link->target->has_descriptors;
    bool can_stand_in = link->options->kind != OUTPUT_SHARED && (flags & IS_IMPORTED) &&
                        (flags & IS_FUNCTION ? plt_is_callable : link->options->copy_relocs);
    if (can_stand_in && (is_relative || !link->is_pic))
        return ACTION_STAND_IN;
    return is_pointer ? ACTION_SYMBOLIC : ACTION_IMPOSSIBLE;
}

// Whether a relocation is a pointer to the GOT itself, which the loader must move.
ALWAYS_INLINE bool is_moving_got_address(const Link *link, const RelocSpec *spec)
{
    return spec->term == TERM_GOT && spec->base == BASE_NONE && link->is_pic;
}

// Whether code that loads the symbol's address from the GOT may compute it instead.
ALWAYS_INLINE bool may_bypass_got(const Link *link, uint32_t flags)
{
    if ((flags & (IS_DEFINED | IS_PREEMPTIBLE | IS_IFUNC | IS_ABSOLUTE)) != IS_DEFINED)
        return false;
    return link->got_relaxation == RELAX_GOT_ALL ||
           (link->got_relaxation == RELAX_GOT_FUNCTIONS && (flags & IS_FUNCTION));
}

// The cheapest way for this output to reach a thread-local symbol.
typedef enum { TLS_AS_WRITTEN, TLS_INITIAL_EXEC, TLS_LOCAL_EXEC } TlsModel;

ALWAYS_INLINE TlsModel best_tls_model(const Link *link, uint32_t flags)
{
    if (link->options->kind == OUTPUT_SHARED)
        return TLS_AS_WRITTEN;
    if (!(flags & IS_PREEMPTIBLE))
        return TLS_LOCAL_EXEC;
    // Where operands are packed into instructions, --no-relax is about shrinking, and loaders may lack
    // descriptors.
    return link->options->relax || link->target->relocs->fields ? TLS_INITIAL_EXEC : TLS_AS_WRITTEN;
}

// One relocation in its run. Its field lies within the stretch.
typedef struct {
    const RelocRun *run;
    const ElfReloc *reloc;
    uint64_t offset; // of the field in the stretch
} RelocSite;

// Whether the stretch has this many bytes before the field and from it on.
static inline bool site_has_room(RelocSite site, uint64_t before, uint64_t after)
{
    return site.offset >= before && after <= site.run->size - site.offset;
}

typedef struct ScanStep ScanStep;
typedef struct ApplyStep ApplyStep;

// What an architecture gives the scan and apply loops. It must be a constant, so that they fold.
typedef struct {
    const RelocSpec *specs;
    uint32_t spec_count;
    bool big_endian;
    // The commonest types, for which the loops have cases of their own.
    uint32_t common_types[4];
    // Position-dependent code calls with the relocation for a distance, and takes addresses with another.
    bool has_bare_calls;

    // These look only at the input. The first says whether a TERM_GOT_ENTRY instruction can be made
    // direct. The second says how many relocations the TLS sequence at the site has, or 0 if it is not
    // one that can be rewritten.
    bool (*can_bypass_got)(const Link *link, RelocSite site);
    uint32_t (*tls_sequence_length)(RelocSite site);
    // These rewrite the output, and return false if the value is out of reach. `value` is the symbol's
    // address; for local-exec its thread offset; and for initial-exec the address of its GOT entry.
    bool (*bypass_got)(const Link *link, RelocSite site, uint64_t value);
    bool (*rewrite_tls)(const Link *link, RelocSite site, TlsModel model, uint64_t value);
    // Optional: the base of a TERM_GOT_ENTRY relocation, if it depends on the instruction.
    RelocBase (*got_entry_base)(RelocSite site);

    // For architectures that pack operands into instructions. A field with no runs is `store_special`'s.
    const InstructionField *fields;
    bool (*store_special)(const ApplyStep *step, const RelocSpec *spec, uint64_t value);
    // Optional, for rows marked `special`. They return false to leave the relocation to the loop.
    bool (*scan_special)(const ScanStep *step, const RelocSpec *spec);
    bool (*apply_special)(const ApplyStep *step, const RelocSpec *spec);
    // An instruction's addend would be part of its GOT entry, which no compiler asks for.
    bool refuses_entry_addends;
} RelocModel;

// Whether a TERM_SYMBOL relocation is a call that needs a PLT entry, but not as the symbol's address.
ALWAYS_INLINE bool is_bare_plt_call(const RelocModel *model, const Link *link, const RelocSpec *spec,
                                    RelocSite site, uint32_t flags)
{
    return model->has_bare_calls && spec->base == BASE_PLACE && (flags & (IS_PREEMPTIBLE | IS_IFUNC)) &&
           (flags & (IS_FUNCTION | IS_IFUNC)) && !link->is_pic && (site.run->section->flags & SHF_EXECINSTR);
}

// The model that a TLS relocation ends up with, and how many relocations that takes.
ALWAYS_INLINE TlsModel choose_tls_model(const RelocModel *model, const Link *link, const RelocSpec *spec,
                                        RelocSite site, uint32_t flags, uint32_t *length)
{
    TlsModel best = best_tls_model(link, spec->term == TERM_MODULE_ENTRY ? 0 : flags);
    *length = 1;
    if (best == TLS_AS_WRITTEN || (best == TLS_INITIAL_EXEC && spec->term < TERM_PAIR_ENTRY))
        return TLS_AS_WRITTEN;
    uint32_t sequence = model->tls_sequence_length ? model->tls_sequence_length(site) : 0;
    *length = sequence ? sequence : 1;
    return sequence ? best : TLS_AS_WRITTEN;
}

// The IS_ flags of a file's local symbol, which lies in `section` unless that is null.
static inline uint32_t local_symbol_flags(const ElfSymbol *symbol, const InputSection *section)
{
    if (UNLIKELY(!section)) {
        // Symbol 0 stands for no symbol, and is zero.
        return symbol->section == SHN_ABS ? IS_DEFINED | IS_ABSOLUTE
               : symbol->section          ? IS_DISCARDED
                                          : IS_ABSOLUTE;
    }
    if (UNLIKELY(RELAXED(section->state) == SECTION_DISCARDED))
        return IS_DISCARDED;
    unsigned type = elf_symbol_type(symbol);
    return IS_DEFINED | (section->flags & SHF_TLS ? IS_TLS : 0) |
           (section->flags & SHF_EXECINSTR ? IS_FUNCTION : 0) | (type == STT_GNU_IFUNC ? IS_IFUNC : 0);
}
