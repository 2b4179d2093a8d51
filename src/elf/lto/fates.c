// What the plugin is told of each symbol in the IR. It may drop, or make local, any definition that it is
// not told is needed, so every use from outside the IR must be found here.
#include "elf/lto/state.h"

#include "elf/input/inputs.h"
#include "elf/input/object.h"
#include "elf/layout/plan.h"
#include "elf/resolve/claims.h"
#include "elf/resolve/exports.h"
#include "elf/resolve/resolve.h"
#include "elf/resolve/symbols.h"

static const char *plain_name(Link *link, const Symbol *symbol)
{
    return arena_text(link->arena, symbol->name, symbol->length);
}

static void mark_name(Link *link, const char *name, uint32_t facts)
{
    SymbolId id = symbol_find(link, name);
    if (id)
        link_symbol(link, id)->facts |= facts;
}

static void mark_uses_outside_ir(Link *link)
{
    VEC_EACH (place, &link->objects) {
        const InputFile *file = *place;
        for (uint32_t i = file->first_global; i < file->symbol_count; i++) {
            const char *name = file_symbol_name(file, i),
                       *at = file->has_versioned_names ? strchr(name, '@') : NULL;
            // An assembler's .symver gives a version to a definition of the plain name, or refers to one.
            if (at)
                mark_name(link, arena_text(link->arena, name, (size_t)(at - name)), FACT_USED_OUTSIDE_IR);
            if (at || file->ir != IR_STAND_IN)
                link_symbol(link, file_global(file, i))->facts |= FACT_USED_OUTSIDE_IR;
        }
    }
    VEC_EACH (id, &link->resolver->kept)
        link_symbol(link, *id)->facts |= FACT_USED_OUTSIDE_IR;
    VEC_EACH (library, &link->inputs->dependencies)
        for (uint32_t i = (*library)->first_global; i < (*library)->symbol_count; i++)
            mark_name(link, file_symbol_name(*library, i), FACT_IN_LIBRARY);
    if (link->options->no_undefined_version)
        VEC_EACH (pattern, &link->exports->versions->patterns)
            mark_name(link, pattern->text, pattern->is_local ? 0 : FACT_USED_OUTSIDE_IR);
}

// A compiler may turn a common symbol that wins into a definition of its own size, so the largest must win.
static void prefer_largest_commons(Link *link)
{
    VEC_EACH (place, &link->objects) {
        const InputFile *file = *place, *winner;
        for (uint32_t i = file->first_global; i < file->symbol_count; i++) {
            Symbol *symbol = link_symbol(link, file_global(file, i));
            if (symbol_is_common(link, &file->symbols[i]) &&
                claim_strength(symbol->definition) == STRENGTH_COMMON &&
                file->symbols[i].size > symbol_definition(link, file_global(file, i), &winner)->size &&
                (file->ir == IR_STAND_IN || winner->ir == IR_STAND_IN))
                symbol->definition = definition_claim(STRENGTH_COMMON, file->id, i);
        }
    }
}

static bool is_in_group(const Link *link, const InputFile *file, uint32_t index)
{
    const InputSection *section = symbol_section(link, file, index);
    return section && (section->flags & SHF_GROUP);
}

// The compiler drops a definition that loses, so the second pass would not see that there were two.
static void report_duplicates_in_ir(Link *link, const InputFile *file)
{
    for (uint32_t i = file->first_global; i < file->symbol_count; i++) {
        SymbolId id = file_global(file, i);
        uint64_t claim = link_symbol(link, id)->definition;
        if (object_symbol_strength(link, &file->symbols[i]) != STRENGTH_STRONG ||
            claim_file(claim) == file->id)
            continue;
        const InputFile *winner = link->files[claim_file(claim)];
        if ((file->ir == IR_STAND_IN || winner->ir == IR_STAND_IN) && !is_in_group(link, file, i) &&
            !is_in_group(link, winner, claim_index(claim)))
            diag_error(link->worker, DIAG_ORDER(file->id, i),
                       "duplicate symbol: %s\n>>> defined in %s\n>>> defined in %s",
                       symbol_display_name(link, link->arena, id), file_display_name(link->arena, winner),
                       file_display_name(link->arena, file));
    }
}

// Only `x = DEFINED(x) ? x : y` leaves an input's definition standing.
static bool is_replaced_by_script(Link *link, const Symbol *symbol)
{
    return (symbol->facts & FACT_SCRIPT_DEFINES) && !script_symbol(link, plain_name(link, symbol))->is_tested;
}

// What is found in this output may be addressed relative to the program counter, which a constant cannot be.
static Fate fate_of_reference(Link *link, SymbolId id)
{
    const InputFile *definer;
    const ElfSymbol *definition = symbol_definition(link, id, &definer);
    if (!definition || is_replaced_by_script(link, link_symbol(link, id)))
        return FATE_UNDEFINED;
    if (definer->kind == FILE_SHARED || definer->just_symbols || definition->section == SHN_ABS)
        return FATE_FOUND_AT_RUN_TIME;
    return definer->ir == IR_STAND_IN ? FATE_FOUND_IN_IR : FATE_FOUND_IN_OBJECT;
}

static void note_wrapped_reference(Link *link, const InputFile *file, const char *name)
{
    const InputFile *definer;
    if (!symbol_definition(link, symbol_find(link, name), &definer) || definer->ir != IR_STAND_IN)
        return;
    VEC_PUSH(link->arena, &link->lto->wrapped_in_ir, name);
    if (!link->lto->is_llvm)
        file_error(link->worker, definer,
                   "cannot wrap %s: gcc's LTO would bind the calls in %s to this definition\n"
                   ">>> hint: compile %s with -fno-lto or -ffat-lto-objects",
                   display_name(link, link->arena, name), file_display_name(link->arena, file),
                   definer->path);
}

// Generated code may need a member that has its own copy of a COMDAT variable, and there must be only one.
static bool may_be_shared_with_later_member(Link *link, const Symbol *symbol, const IrSymbol *entry)
{
    if (!entry->comdat_key || ir_symbol_type(entry) == IR_FUNCTION || !symbol->provider)
        return false;
    const InputFile *provider = resolver_open_object(link, link->worker, ~symbol->provider);
    return provider && !holds_only_ir(provider) && provider->ir != IR_STAND_IN;
}

static Fate fate_of_winner(Link *link, const InputFile *file, uint32_t index, const IrSymbol *entry)
{
    SymbolId id = file_global(file, index);
    Symbol *symbol = link_symbol(link, id);
    uint32_t flags = 0;
    if (!(symbol->facts & FACT_HIDDEN) && !link_is_relocatable(link)) {
        const ElfSymbol *own = &file->symbols[index];
        // LLVM does not say which symbols are data, so any of its may be on a --dynamic-list-data.
        flags = export_flags(link, link->worker,
                             &(Definition){id, file, file_symbol_name(file, index),
                                           (uint8_t)elf_symbol_type(own), (uint8_t)elf_symbol_binding(own)});
    }
    // The generated objects are in no archive, so --exclude-libs would not reach them.
    if ((flags & IS_FORCED_LOCAL) && file->excluded_from_export)
        symbol->facts |= FACT_HIDDEN;
    if (link_is_relocatable(link) || (symbol->facts & FACT_USED_OUTSIDE_IR) ||
        ((flags & IS_EXPORTED) && (symbol->facts & FACT_IN_LIBRARY)) ||
        may_be_shared_with_later_member(link, symbol, entry))
        return FATE_WINS_AND_IS_NEEDED;
    return flags & IS_EXPORTED ? FATE_WINS_AND_IS_EXPORTED : FATE_WINS_FOR_IR_ALONE;
}

static Fate fate_of_symbol(Link *link, const InputFile *file, uint32_t index, const IrSymbol *entry)
{
    SymbolId id = file_global(file, index);
    const Symbol *symbol = link_symbol(link, id);
    if (file->symbols[index].section == SHN_UNDEF) {
        const char *name = file_symbol_name(file, index);
        SymbolId named = link->options->wraps.count ? symbol_find(link, name) : 0;
        if (!named || named == id)
            return fate_of_reference(link, id);
        // The compiler knows nothing of the name that the reference will get.
        note_wrapped_reference(link, file, name);
        return fate_of_reference(link, id) == FATE_UNDEFINED ? FATE_UNDEFINED : FATE_FOUND_AT_RUN_TIME;
    }
    if (is_replaced_by_script(link, symbol))
        return FATE_LOSES_TO_OBJECT;
    const InputFile *winner = link->files[claim_file(symbol->definition)];
    if (winner == file)
        return fate_of_winner(link, file, index, entry);
    return winner->ir == IR_STAND_IN ? FATE_LOSES_TO_IR : FATE_LOSES_TO_OBJECT;
}

// A visibility holds for the definition, even if the IR that gave it is optimised away.
static void carry_visibility(Link *link, const Symbol *symbol)
{
    uint32_t visibility = symbol->facts & (FACT_HIDDEN | FACT_PROTECTED);
    if (visibility && (symbol->facts & FACT_USED_OUTSIDE_IR) &&
        claim_strength(symbol->definition) > STRENGTH_SHARED)
        VEC_PUSH(link->arena, &link->lto->carried, (CarriedFacts){plain_name(link, symbol), visibility});
}

void lto_decide_fates(Link *link)
{
    mark_uses_outside_ir(link);
    prefer_largest_commons(link);
    VEC_EACH (place, &link->objects) {
        const InputFile *file = *place;
        if (!link->options->allow_multiple_definition)
            report_duplicates_in_ir(link, file);
        IrFile *claimed = link->lto->claimed[file->id];
        if (!claimed)
            continue;
        claimed->is_linked = true;
        for (uint32_t i = file->first_global; i < file->symbol_count; i++) {
            IrSymbol *entry = &claimed->symbols.items[i - file->first_global];
            entry->fate = (int)fate_of_symbol(link, file, i, entry);
            Symbol *symbol = link_symbol(link, file_global(file, i));
            // gcc may keep as a global what it could have made local.
            if (file->excluded_from_export && claim_file(symbol->definition) == file->id)
                symbol->facts |= FACT_USED_OUTSIDE_IR;
            carry_visibility(link, symbol);
        }
    }
}
