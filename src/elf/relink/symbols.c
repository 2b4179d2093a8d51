// The small link's symbols: what the state says of them, and what follows for other files when they change.
#include "elf/relink/relink.h"

#include "elf/input/object.h"
#include "elf/layout/layout.h"
#include "elf/relink/symbol_facts.h"
#include "elf/resolve/claims.h"
#include "elf/resolve/exports.h"
#include "elf/resolve/resolve.h"
#include "elf/resolve/symbols.h"
#include "elf/synthetic/internal.h"

#define CLASS_FLAGS                                                                                          \
    (IS_DEFINED | IS_IMPORTED | IS_DISCARDED | IS_PREEMPTIBLE | IS_ABSOLUTE | IS_TLS | IS_IFUNC |            \
     IS_FUNCTION | IS_MISSING)
#define LOOK_AHEAD 16

// The hashes come first, so that the lookups' cache misses overlap.
void find_subjects(Relink *relink)
{
    const Link *link = relink->link;
    State *state = &relink->state;
    while (relink->subject_of.count < link->names.limit)
        VEC_PUSH(relink->arena, &relink->subject_of, NULL);
    VEC(SymbolId) ids = {0};
    VEC(ContentHash) hashes = {0};
    for (SymbolId id = 1; id < link->names.limit; id++) {
        const Symbol *symbol = link_symbol(link, id);
        if (!relink->subject_of.items[id] && symbol->name) {
            VEC_PUSH(relink->arena, &ids, id);
            VEC_PUSH(relink->arena, &hashes, hash_name(symbol->name, symbol->length));
        }
    }
    uint64_t mask = state_count(state, TABLE_SYMBOL_INDEX) - 1;
    for (uint32_t i = 0; i < ids.count; i++) {
        if (i + LOOK_AHEAD < ids.count)
            __builtin_prefetch(
                state_record(state, TABLE_SYMBOL_INDEX, name_probe(hashes.items[i + LOOK_AHEAD]) & mask));
        Subject *subject = subject_for(relink, state_intern(state, hashes.items[i]));
        subject->id = ids.items[i];
        relink->subject_of.items[subject->id] = subject;
    }
}

void join_mentioners(Relink *relink, const Subject *subject, uint32_t flags)
{
    MENTIONS_EACH(walk, &relink->state, symbol_of(relink, subject))
    if ((walk.mention->flags & flags) && file_is_linked(relink, walk.mention->file))
        join(relink, walk.mention->file);
}

// ---- Before binding ----

static void join_definers(Relink *relink, const StoredSymbol *symbol, Strength strength)
{
    MENTIONS_EACH(walk, &relink->state, symbol)
    if ((walk.mention->flags & MENTION_STRENGTH) == strength && file_is_linked(relink, walk.mention->file))
        join(relink, walk.mention->file);
}

static void claim_definitions(Relink *relink, const InputFile *file)
{
    const Link *link = relink->link;
    for (uint32_t i = file->first_global; i < file->symbol_count; i++) {
        Strength strength = object_symbol_strength(link, &file->symbols[i]);
        const Subject *subject = relink->subject_of.items[file_global(file, i)];
        const StoredSymbol *symbol = symbol_of(relink, subject);
        if (strength != STRENGTH_NONE && (symbol->marks & MARK_IS_FRAGILE))
            give_up(relink, "%s has a version, or unequal COMDAT groups",
                    symbol_display_name(link, link->arena, subject->id));
        if (strength == STRENGTH_COMMON && symbol->strength == STRENGTH_COMMON)
            join_definers(relink, symbol, STRENGTH_COMMON);
        // Several files may define a constant, as long as they agree.
        if (strength == STRENGTH_STRONG && (symbol->flags & IS_ABSOLUTE))
            join_definers(relink, symbol, STRENGTH_STRONG);
        if (strength != STRENGTH_NONE && symbol->owner == file->id)
            atomic_raise_u64(&link_symbol(link, subject->id)->definition,
                             definition_claim(strength, file->id, i));
        if (strength == STRENGTH_NONE && !symbol->library && !symbol->type &&
            elf_symbol_type(&file->symbols[i])) {
            StoredSymbol typed = *symbol;
            typed.type = (uint8_t)elf_symbol_type(&file->symbols[i]);
            state_put(&relink->state, TABLE_SYMBOLS, subject->number, &typed);
        }
    }
}

// To the full link's code, whatever no participant defines is like one of the linker's own symbols.
void impose_claims(Relink *relink)
{
    Link *link = relink->link;
    VEC_EACH (place, &relink->subjects) {
        Subject *subject = *place;
        const StoredSymbol *stored = symbol_of(relink, subject);
        subject->is_local = is_participant(relink, stored->owner);
        if (subject->is_local && !subject->id)
            give_up(relink, STATE_IS_DAMAGED);
        if (!subject->id)
            continue;
        Symbol *symbol = link_symbol(link, subject->id);
        symbol->facts = stored->facts & ~(uint32_t)FACT_HAS_WARNING;
        symbol->definition = subject->is_local ? 0 : definition_claim(STRENGTH_LINKER, 0, 0);
        symbol->group = ~(is_participant(relink, stored->group_owner) ? stored->group_owner : 0);
    }
    VEC_EACH (file, &link->objects)
        claim_definitions(relink, *file);
}

// ---- After binding ----

static bool is_reached_from_outside(const StoredSymbol *symbol, const Subject *subject)
{
    return symbol->reach_count > subject->released;
}

// It keeps its sections though no object reaches it.
static bool is_exported_bound(const StoredSymbol *symbol)
{
    return (symbol->facts & FACT_BOUNDS_SECTION) && (symbol->flags & IS_EXPORTED);
}

static uint32_t other_symbol_flags(Relink *relink, const Subject *subject, const StoredSymbol *symbol)
{
    const Link *link = relink->link;
    if (symbol->owner || (symbol->marks & MARK_IS_LINKERS))
        return symbol->flags | (symbol->facts & FACT_BOUNDS_SECTION ? IS_NOTEWORTHY : 0);
    bool is_copied = stored_slots(&relink->state, symbol->slots)->needs & NEEDS_COPY;
    if (!(symbol->facts & FACT_IN_OBJECT) && !is_copied)
        return 0;
    // A name that nothing defines may be one that the linker would.
    const Symbol *named = link_symbol(link, subject->id);
    const char *name = subject->id ? arena_text(link->arena, named->name, named->length) : "";
    bool is_new = !(symbol->flags & (IS_ABSOLUTE | IS_PREEMPTIBLE)) || (symbol->flags & IS_DEFINED);
    if (is_new && (layout_may_define(link, name) || is_standard_symbol(name)))
        give_up(relink, "%s is new, and the linker may have to define it", name);
    return unowned_symbol_flags(link, symbol->facts, symbol->type, symbol->library != 0) &
           ~(uint32_t)IS_NOTEWORTHY;
}

// A full link would report this.
static void refuse_duplicates(Relink *relink, const InputFile *file)
{
    const Link *link = relink->link;
    for (uint32_t i = file->first_global; i < file->symbol_count; i++) {
        const InputSection *section = symbol_section(link, file, i);
        if (object_symbol_strength(link, &file->symbols[i]) == STRENGTH_STRONG &&
            !relink->subject_of.items[file_global(file, i)]->is_local &&
            !(section && (section->traits & TRAIT_LOST_CONTEST)))
            give_up(relink, "%s is defined twice",
                    symbol_display_name(link, link->arena, file_global(file, i)));
    }
}

static void bind_subject(Relink *relink, Subject *subject)
{
    Link *link = relink->link;
    const StoredSymbol *symbol = symbol_of(relink, subject);
    subject->binding = subject->id ? &link->bindings[subject->id] : NEW(link->arena, Binding);
    subject->dynamic = symbol->dynamic;
    subject->listed = symbol->listed;
    if (!subject->is_local) {
        uint32_t flags = other_symbol_flags(relink, subject, symbol);
        subject->binding->flags = flags;
        subject->binding->address = subject->address = flags & IS_DEFINED ? symbol->address : 0;
    }
    if (is_exported_bound(symbol) || (is_reached_from_outside(symbol, subject) &&
                                      (subject->is_local || (symbol->facts & FACT_BOUNDS_SECTION))))
        symbol_keep(link, subject->id);
}

void bind_other_symbols(Relink *relink)
{
    Link *link = relink->link;
    for (uint32_t i = 1; i < state_count(&relink->state, TABLE_OUTPUTS); i++) {
        const StoredOutput *output = state_record(&relink->state, TABLE_OUTPUTS, i);
        if (output->end_symbol)
            subject_for(relink, output->end_symbol);
    }
    VEC_EACH (subject, &relink->subjects)
        bind_subject(relink, *subject);
    VEC_EACH (file, &link->objects)
        if (!link->options->allow_multiple_definition)
            refuse_duplicates(relink, *file);
}

// ---- After the scan ----

// What decides the form of a reference.
static uint32_t class_of(uint32_t flags, bool is_dead)
{
    if (is_dead)
        return IS_DISCARDED;
    return flags & CLASS_FLAGS &
           (flags & (IS_DEFINED | IS_IMPORTED) ? UINT32_MAX : ~(uint32_t)(IS_FUNCTION | IS_TLS));
}

static const char *display_subject(Relink *relink, const Subject *subject)
{
    return subject->id ? symbol_display_name(relink->link, relink->arena, subject->id) : "a symbol";
}

// The checks that a full link makes once, over all symbols.
static void check_symbol(Relink *relink, const Subject *subject, const StoredSymbol *symbol, uint32_t flags)
{
    const Options *options = relink->blank->options;
    bool is_newly_reached = (flags & WAS_REACHED) && !symbol->reach_count &&
                            !(symbol->marks & MARK_IS_ROOT) && !is_exported_bound(symbol);
    bool is_withdrawn = (symbol->flags & IS_EXPORTED) && !(flags & IS_EXPORTED);
    const char *cause = NULL;
    if ((flags & IS_MISSING) && (flags & WAS_REACHED))
        cause = "is undefined";
    else if ((symbol->facts & FACT_HAS_WARNING) && (flags & WAS_REACHED) &&
             (is_newly_reached || options->fatal_warnings))
        cause = "carries a warning";
    else if ((symbol->facts & FACT_BOUNDS_SECTION) && is_newly_reached)
        cause = "now keeps its section";
    else if ((symbol->marks & MARK_IS_ROOT) && subject->changes_class)
        cause = "is named by an option, and has changed";
    else if ((is_withdrawn && (symbol->facts & FACT_IN_LIBRARY) && !symbol->library) ||
             ((symbol->facts & FACT_LIBRARY_NEEDS) && (subject->changes_class || is_withdrawn) &&
              (symbol->owner || (symbol->flags & IS_DEFINED))))
        cause = "is needed by a shared library, and has changed";
    if (cause)
        give_up(relink, "%s %s", display_subject(relink, subject), cause);
}

// For --no-undefined-version. The state knows no demangled names, so any that vanishes may be one of those.
static void check_version_script(Relink *relink)
{
    const uint32_t presence = IS_DEFINED | IS_EXPORTED;
    bool has_loss = false;
    VEC_EACH (subject, &relink->subjects)
        has_loss |= (symbol_of(relink, *subject)->flags & ~(*subject)->flags & presence) != 0;
    if (!has_loss)
        return;
    VersionPatternList unmatched =
        version_matcher_unmatched(relink->arena, relink->link->exports->version_matcher);
    VEC_EACH (pattern, &unmatched) {
        const StoredSymbol *symbol = symbol_named(relink, (*pattern)->text);
        if ((*pattern)->is_demangled || !(symbol->owner || (symbol->marks & MARK_IS_LINKERS)))
            give_up(relink, "the version script names %s, which may be gone", (*pattern)->text);
    }
}

static void examine_symbol(Relink *relink, Subject *subject)
{
    const StoredSymbol *symbol = symbol_of(relink, subject);
    uint32_t flags = subject->binding->flags;
    bool was_dead = symbol->marks & MARK_IS_DEAD;
    if (subject->is_local) {
        const InputSection *section = relink->link->defining_sections[subject->id];
        subject->is_dead = section && section->state == SECTION_UNREACHED;
    } else if (symbol->owner && was_dead) {
        subject->is_dead = true;
        if (flags & WAS_REACHED)
            join(relink, symbol->owner);
    }
    // The owner lists an IFUNC whose address is taken as a plain function, at its PLT entry.
    if ((flags & IS_IFUNC) && symbol->owner &&
        (flags & NEEDS_CANONICAL_PLT & ~stored_slots(&relink->state, symbol->slots)->needs))
        join(relink, symbol->owner);
    subject->flags = flags & STORED_FLAGS;
    subject->changes_class = class_of(symbol->flags, was_dead) != class_of(flags, subject->is_dead);
    // A symbol that was neither defined nor imported, nor even mentioned, has no users.
    if (subject->changes_class && symbol->flags)
        join_mentioners(relink, subject, MENTION_USES);
}

// While files join, what is dead or undefined may yet change, so the checks wait until none does.
void examine_symbols(Relink *relink)
{
    for (uint32_t i = 0, count = relink->subjects.count; i < count; i++)
        examine_symbol(relink, relink->subjects.items[i]);
    if (relink->has_grown)
        return;
    VEC_EACH (place, &relink->subjects) {
        Subject *subject = *place;
        const StoredSymbol *symbol = symbol_of(relink, subject);
        uint32_t flags = subject->binding->flags;
        check_symbol(relink, subject, symbol, flags);
        if (subject->is_dead)
            flags = (flags & ~(uint32_t)(IS_DEFINED | IS_EXPORTED)) | IS_DISCARDED;
        subject->is_reached = (flags & WAS_REACHED) || is_reached_from_outside(symbol, subject);
        subject->binding->flags = flags | (subject->is_reached ? WAS_REACHED : 0);
        recall_needs(relink, subject);
    }
    if (relink->blank->options->no_undefined_version)
        check_version_script(relink);
    plan_new_copies(relink);
}

Subject *late_subject(Relink *relink, uint32_t number)
{
    Subject *subject = subject_for(relink, number);
    if (!subject->binding) {
        bind_subject(relink, subject);
        subject->flags = subject->binding->flags & STORED_FLAGS;
        subject->is_reached = symbol_of(relink, subject)->reach_count != 0;
        subject->binding->flags |= subject->is_reached ? WAS_REACHED : 0;
        recall_needs(relink, subject);
    }
    return subject;
}
