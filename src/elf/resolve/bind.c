// Binding: one pass over each file, once the claims are final.
#include "elf/resolve/resolve.h"

#include "base/pool.h"
#include "elf/diagnose/explain.h"
#include "elf/diagnose/places.h"
#include "elf/input/dependents.h"
#include "elf/input/inputs.h"
#include "elf/input/object.h"
#include "elf/resolve/claims.h"
#include "elf/resolve/exports.h"
#include "elf/resolve/symbols.h"
#include "elf/select/frames.h"

#define LOOK_AHEAD 12

static void discard(InputSection *section, uint32_t group)
{
    if (section) {
        atomic_store_explicit(&section->state, SECTION_DISCARDED, memory_order_relaxed);
        section->traits |= TRAIT_LOST_CONTEST;
        section->detail = group;
    }
}

static void discard_losing_groups(const Link *link, Worker *worker, InputFile *file)
{
    for (uint32_t i = 0; i < file->groups.count; i++) {
        const Group *group = &file->groups.items[i];
        if (i + LOOK_AHEAD < file->groups.count)
            __builtin_prefetch(link_symbol(link, group[LOOK_AHEAD].signature));
        if (!group->is_comdat || ~RELAXED(link_symbol(link, group->signature)->group) == file->id)
            continue;
        const ElfSection *header = &file->headers[group->header];
        if (header->type != SHT_GROUP)
            discard(file_section(file, group->header), i);
        for (uint64_t position = 1; header->type == SHT_GROUP && position < header->size / 4; position++) {
            uint32_t member = group_member(link, file, header, position);
            if (UNLIKELY(member >= file->header_count)) {
                file_error(worker, file, "damaged: a group has an invalid member");
                return;
            }
            discard(file_section(file, member), i);
        }
    }
}

static bool lost_contest(const InputSection *section)
{
    return section && (section->traits & TRAIT_LOST_CONTEST);
}

static uint32_t type_flags(unsigned type)
{
    return type == STT_TLS ? IS_TLS : type == STT_FUNC || type == STT_GNU_IFUNC ? IS_FUNCTION : 0;
}

static uint32_t fact_flags(uint32_t facts)
{
    return (facts & FACT_HIDDEN ? IS_HIDDEN : 0) | (facts & FACT_PROTECTED ? IS_PROTECTED : 0) |
           (facts & FACT_HAS_WARNING ? IS_NOTEWORTHY : 0);
}

static uint32_t undefined_flags(const Link *link, uint32_t facts, unsigned type)
{
    const Options *options = link->options;
    bool is_shared = options->kind == OUTPUT_SHARED;
    bool can_import = link->is_dynamic && !(facts & (FACT_HIDDEN | FACT_PROTECTED));
    uint32_t flags = type_flags(type) | fact_flags(facts);
    if (!(facts & FACT_STRONG_REFERENCE)) {
        Choice choice = options->dynamic_undefined_weak;
        can_import &= choice == CHOICE_YES || (choice == CHOICE_DEFAULT && is_shared);
    } else {
        bool is_reported = options->undefined_in_objects > REPORT_IGNORE ||
                           (options->undefined_in_objects == REPORT_DEFAULT && !is_shared);
        bool is_excused = options->weak_unresolved || (facts & FACT_MAY_BE_MISSING);
        if ((facts & (FACT_HIDDEN | FACT_PROTECTED)) ||

            (is_reported && !is_excused))
            flags |= IS_MISSING | IS_NOTEWORTHY;
        // An executable that never uses what it lacks must still load, even under -z now.
        can_import &= is_shared || options->export_dynamic || options->weak_unresolved;
    }
    return flags | (can_import ? IS_PREEMPTIBLE : IS_ABSOLUTE);
}

uint32_t unowned_symbol_flags(const Link *link, uint32_t facts, unsigned type, bool is_in_library)
{
    // A reference with a visibility promises a definition within the output.
    if (!is_in_library || (facts & (FACT_HIDDEN | FACT_PROTECTED)))
        return undefined_flags(link, facts, type);
    return IS_IMPORTED | IS_PREEMPTIBLE | type_flags(type) | fact_flags(facts);
}

static uint32_t definition_flags(Link *link, Worker *worker, const InputFile *file, uint32_t index,
                                 const InputSection *section)
{
    const ElfSymbol *entry = &file->symbols[index];
    SymbolId id = file_global(file, index);
    uint32_t facts = RELAXED(link_symbol(link, id)->facts);
    unsigned type = elf_symbol_type(entry);
    uint32_t flags = type_flags(type) | fact_flags(facts);
    if (entry->section == SHN_ABS || file->just_symbols)
        flags |= IS_ABSOLUTE;
    else if (!section || RELAXED(section->state) == SECTION_DISCARDED)
        return flags | IS_DISCARDED;
    else if (section->flags & SHF_TLS)
        flags |= IS_TLS;

    if (!(facts & (FACT_HIDDEN | FACT_SUPERSEDED))) {
        Definition definition = {id, file, (const char *)file->symbol_names.data + entry->name, (uint8_t)type,
                                 (uint8_t)elf_symbol_binding(entry)};
        flags |= export_flags(link, worker, &definition);
    }
    return flags | IS_DEFINED | (type == STT_GNU_IFUNC && !(flags & IS_PREEMPTIBLE) ? IS_IFUNC : 0);
}

static void set_flags(Link *link, SymbolId id, uint32_t flags)
{
    atomic_store_explicit(&link->bindings[id].flags, flags, memory_order_relaxed);
}

static void bind_owned_symbol(Link *link, Worker *worker, InputFile *file, uint32_t index, Strength strength)
{
    SymbolId id = file_global(file, index);
    Symbol *symbol = link_symbol(link, id);
    if (strength == STRENGTH_NONE) {
        uint32_t flags =
            undefined_flags(link, RELAXED(symbol->facts), elf_symbol_type(&file->symbols[index]));
        // The loader cannot be told which library a version is wanted from.
        if (file->has_versioned_names && (RELAXED(symbol->facts) & FACT_STRONG_REFERENCE) &&
            memchr(symbol->name, '@', symbol->length))
            flags |= IS_MISSING | IS_NOTEWORTHY;
        set_flags(link, id, flags);
        return;
    }
    InputSection *section =
        strength == STRENGTH_COMMON ? object_common_section(file, index) : symbol_section(link, file, index);
    if (UNLIKELY(lost_contest(section))) {
        symbol->facts |= FACT_LOST_DEFINITION;
        link->resolver->has_lost_definitions = true;
        return;
    }
    link->defining_sections[id] = section;
    uint32_t flags = definition_flags(link, worker, file, index, section);
    set_flags(link, id, flags);
    bool is_visible = (flags & IS_DEFINED) && !(flags & (IS_HIDDEN | IS_FORCED_LOCAL));
    if (section && ((flags & IS_EXPORTED) || (is_visible && link->options->gc_keep_exported)))
        section->traits |= TRAIT_KEEP;
}

// Two strong definitions of a name may stand if they say the same thing: equal constants, or the NAME
// and NAME@@VERSION that the assembler makes of one label.
static bool is_duplicate(const Link *link, const InputFile *file, uint32_t index, uint64_t winner)
{
    if (claim_strength(winner) != STRENGTH_STRONG || lost_contest(symbol_section(link, file, index)) ||
        link->options->allow_multiple_definition)
        return false;
    const InputFile *other = link->files[claim_file(winner)];
    const ElfSymbol *ours = &file->symbols[index], *theirs = &other->symbols[claim_index(winner)];
    return ours->value != theirs->value || ours->section != theirs->section ||
           (other != file && (ours->section != SHN_ABS || link->options->distinct_absolutes));
}

static void bind_object(void *context, Worker *worker, uint32_t position)
{
    Link *link = context;
    InputFile *file = link->objects.items[position];
    discard_losing_groups(link, worker, file);
    discard_dependents(file);

    uint32_t global_count = file->symbol_count - file->first_global, owned_count = 0;
    OwnedSymbol *owned =
        scratch_get(&worker->arena, &worker_state(link, worker)->temporary, global_count * sizeof *owned);
    for (uint32_t i = 0; i < global_count; i++) {
        if (i + LOOK_AHEAD < global_count)
            __builtin_prefetch(link_symbol(link, file->globals[i + LOOK_AHEAD]));
        uint32_t index = file->first_global + i;
        const Symbol *symbol = link_symbol(link, file->globals[i]);
        uint64_t winner = RELAXED(symbol->definition);
        Strength strength = object_symbol_strength(link, &file->symbols[index]);
        if (winner == definition_claim(strength, file->id, index) ||
            (winner == definition_claim(STRENGTH_NONE, file->id, index))) {
            bind_owned_symbol(link, worker, file, index, claim_strength(winner));
            owned[owned_count++] = (OwnedSymbol){index, file->globals[i], symbol->length};
        } else if (strength == STRENGTH_COMMON) {
            atomic_store_explicit(&object_common_section(file, index)->state, SECTION_DISCARDED,
                                  memory_order_relaxed);
        } else if (strength == STRENGTH_STRONG && is_duplicate(link, file, index, winner)) {
            link->resolver->has_duplicates = true;
        }
    }
    file->owned =
        memcpy(NEW_ARRAY(&worker->arena, OwnedSymbol, owned_count), owned, owned_count * sizeof *owned);
    file->owned_count = owned_count;
    if (file->frame_section_count && !file->frames)
        frames_parse(link, worker, file);
}

static void bind_library(void *context, Worker *worker, uint32_t position)
{
    Link *link = context;
    InputFile *file = link->libraries.items[position];
    VEC(OwnedSymbol) owned = {0};
    for (uint32_t index = file->first_global; index < file->symbol_count; index++) {
        SymbolId id = file_global(file, index);
        const Symbol *symbol = link_symbol(link, id);
        uint32_t facts = RELAXED(symbol->facts);
        if (!(facts & FACT_IN_OBJECT) ||
            RELAXED(symbol->definition) != definition_claim(STRENGTH_SHARED, file->id, index))
            continue;
        unsigned type = elf_symbol_type(&file->symbols[index]);
        set_flags(link, id, unowned_symbol_flags(link, facts, type, true));
        VEC_PUSH(&worker->arena, &owned, (OwnedSymbol){index, id, symbol->length});
    }
    file->owned = owned.items;
    file->owned_count = owned.count;
}

static void bind_linker_symbols(Link *link)
{
    InputFile *internal = link->internal;
    internal->owned = NEW_ARRAY(link->arena, OwnedSymbol, link->linker_symbols.count);
    internal->owned_count = link->linker_symbols.count;
    for (uint32_t i = 0; i < link->linker_symbols.count; i++) {
        const LinkerSymbol *record = link->linker_symbols.items[i];
        Symbol *symbol = link_symbol(link, record->symbol);
        symbol->facts |= record->hidden ? FACT_HIDDEN : 0;
        uint32_t flags = IS_DEFINED | type_flags(record->type) | fact_flags(symbol->facts) |
                         (record->absolute ? IS_ABSOLUTE : 0) |
                         (symbol->facts & FACT_BOUNDS_SECTION ? IS_NOTEWORTHY : 0);
        Definition definition = {record->symbol, internal,
                                 arena_text(link->arena, symbol->name, symbol->length), record->type,
                                 STB_GLOBAL};
        if (!(flags & IS_HIDDEN))
            flags |= export_flags(link, link->worker, &definition);
        // A script's alias of an IFUNC has the resolver's address.
        if (record->type == STT_GNU_IFUNC && !(flags & IS_PREEMPTIBLE))
            flags |= IS_IFUNC;
        set_flags(link, record->symbol, flags);
        internal->owned[i] = (OwnedSymbol){i, record->symbol, symbol->length};
    }
}

// The space for a common symbol suits the largest and the most aligned of its declarations.
static void widen_common(Link *link, const InputFile *file, const InputSection *declared)
{
    uint64_t winner = link_symbol(link, file_global(file, declared->index))->definition;
    if (claim_strength(winner) != STRENGTH_COMMON)
        return;
    InputSection *space = object_common_section(link->files[claim_file(winner)], claim_index(winner));
    space->size = max_u64(space->size, declared->size);
    space->alignment_log2 = (uint8_t)max_u64(space->alignment_log2, declared->alignment_log2);
}

// They gave way to a definition that turned out not to count.
static void revive_commons(Link *link, const InputFile *file)
{
    for (uint32_t i = file->section_count - file->common_count; i < file->section_count; i++) {
        InputSection *declared = &file->sections[i];
        if (declared->rule != RULE_DISCARD)
            atomic_store_explicit(&declared->state, SECTION_UNREACHED, memory_order_relaxed);
        widen_common(link, file, declared);
    }
}

// A definition in a losing COMDAT group does not count. It wins only if the copies of the group differ,
// so the contest for those few names is simply held again.
static void reclaim_lost_definitions(Link *link)
{
    for (SymbolId id = 1; id < link->names.limit; id++)
        if (link_symbol(link, id)->facts & FACT_LOST_DEFINITION)
            link_symbol(link, id)->definition = 0;
    for (FileId id = 0; id < link->file_count; id++) {
        const InputFile *file = link->files[id];
        for (uint32_t i = file ? file->first_global : 0; file && i < file->symbol_count; i++) {
            Symbol *symbol = link_symbol(link, file_global(file, i));
            if (!(symbol->facts & FACT_LOST_DEFINITION))
                continue;
            Strength strength = STRENGTH_SHARED;
            if (file->kind == FILE_SHARED && !library_symbol_is_default(link, file, i))
                continue;
            if (file->kind == FILE_OBJECT) {
                strength = object_symbol_strength(link, &file->symbols[i]);
                if (lost_contest(symbol_section(link, file, i))) {
                    strength = STRENGTH_NONE;
                    symbol->facts |=
                        elf_symbol_binding(&file->symbols[i]) == STB_GLOBAL ? FACT_STRONG_REFERENCE : 0;
                }
            }
            atomic_raise_u64(&symbol->definition, definition_claim(strength, file->id, i));
        }
    }
    VEC_EACH (file, &link->objects)
        revive_commons(link, *file);
}

static Severity symbol_error(const Link *link)
{
    return link->options->forgives_symbols ? SEVERITY_WARNING : SEVERITY_ERROR;
}

static void report_duplicate(Link *link, const InputFile *file, uint32_t index, uint64_t winner)
{
    Arena *arena = link->arena;
    const Symbol *symbol = link_symbol(link, file_global(file, index));
    Diagnostic error = duplicate_symbol_error(
        arena, (NameStyle){link->options->demangle}, DIAG_ORDER(file->id, index),
        arena_text(arena, symbol->name, symbol->length),
        place_of_definition(link, arena, link->files[claim_file(winner)], claim_index(winner)),
        place_of_definition(link, arena, file, index));
    error.severity = symbol_error(link);
    diag_report(link->worker, error);
}

static void report_duplicates(Link *link)
{
    VEC_EACH (place, &link->objects) {
        const InputFile *file = *place;
        for (uint32_t i = file->first_global; i < file->symbol_count; i++) {
            uint64_t winner = link_symbol(link, file_global(file, i))->definition;
            if (object_symbol_strength(link, &file->symbols[i]) == STRENGTH_STRONG &&
                is_duplicate(link, file, i, winner))
                report_duplicate(link, file, i, winner);
        }
    }
}

// `.symver f, f@V` leaves both names on one definition, and only the versioned one is for export.
static void prefer_versioned_name(Link *link, const InputFile *file, uint32_t index)
{
    const char *name = file_symbol_name(file, index), *at = strchr(name, '@');
    SymbolId plain = at ? symbol_find(link, arena_text(link->arena, name, (size_t)(at - name))) : 0;
    const InputFile *owner;
    const ElfSymbol *ours = &file->symbols[index],
                    *theirs = plain ? symbol_definition(link, plain, &owner) : NULL;
    if (!theirs)
        return;
    const char *their_at = strchr(name_in_table(owner->symbol_names, theirs->name), '@');
    bool is_same_place = owner == file && theirs->section == ours->section && theirs->value == ours->value;
    // NAME@@VERSION defines NAME@VERSION too.
    if (their_at && their_at[1] == '@' && same_text(their_at + 2, at + 1) && !is_same_place &&
        object_symbol_strength(link, ours) == STRENGTH_STRONG &&
        is_duplicate(link, file, index, link_symbol(link, plain)->definition))
        report_duplicate(link, file, index, link_symbol(link, plain)->definition);
    if (!is_same_place || their_at)
        return;
    if (at[1] == '@')
        link_symbol(link, plain)->definition =
            definition_claim(object_symbol_strength(link, ours), file->id, index);
    else if (at[1])
        link_symbol(link, plain)->facts |= FACT_SUPERSEDED;
}

// The rare things that need one thread.
static void adjust_claims(Link *link)
{
    bool has_versions = defined_version_count(link) != 0;
    VEC_EACH (place, &link->objects) {
        const InputFile *file = *place;
        for (uint32_t i = file->section_count - file->common_count; i < file->section_count; i++)
            widen_common(link, file, &file->sections[i]);
        for (uint32_t i = file->first_global; file->has_versioned_names && i < file->symbol_count; i++)
            prefer_versioned_name(link, file, i);
        has_versions |= file->has_versioned_names;
        VEC_EACH (header, &file->warning_sections) {
            const char *name =
                name_in_table(file->section_names, file->headers[*header].name) + strlen(".gnu.warning");
            SymbolId id = *name ? symbol_find(link, name + 1) : 0;
            link_symbol(link, id)->facts |= id ? FACT_HAS_WARNING : 0;
        }
    }
    if (has_versions)
        link->exports->version_of = NEW_ARRAY(link->arena, uint16_t, link->names.limit);
    VEC_EACH (library, &link->inputs->dependencies) {
        for (uint32_t i = (*library)->first_global; i < (*library)->symbol_count; i++) {
            SymbolId id = symbol_find(link, file_symbol_name(*library, i));
            link_symbol(link, id)->facts |= id ? FACT_IN_LIBRARY : 0;
        }
    }
}

bool bind_symbols(Link *link)
{
    link->bindings = NEW_ARRAY(link->arena, Binding, link->names.limit);
    link->defining_sections = NEW_ARRAY(link->arena, InputSection *, link->names.limit);
    adjust_claims(link);
    parallel_for(link->worker, "bind objects", link->objects.count, bind_object, link);
    if (link->resolver->has_lost_definitions && diag_checkpoint(link->worker)) {
        reclaim_lost_definitions(link);
        parallel_for(link->worker, "bind objects", link->objects.count, bind_object, link);
    }
    parallel_for(link->worker, "bind libraries", link->libraries.count, bind_library, link);
    bind_linker_symbols(link);

    if (link->resolver->has_duplicates)
        report_duplicates(link);
    exports_report_unmatched(link);
    VEC_EACH (name, &link->options->require_defined)
        if (!(link->bindings[symbol_find(link, *name)].flags & (IS_DEFINED | IS_IMPORTED)))
            diag_add(link->worker, symbol_error(link), 0,
                     arena_format(link->arena, "undefined symbol: %s\n>>> required by --require-defined",
                                  display_name(link, link->arena, *name)));
    return diag_checkpoint(link->worker);
}
