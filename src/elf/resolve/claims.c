#include "elf/resolve/claims.h"

#include "elf/input/object.h"
#include "elf/input/shared.h"
#include "elf/resolve/resolve.h"
#include "passes/archive_index.h"

// NAME@@VERSION is the default version, so it answers to NAME. NAME@VERSION is a name of its own.
static InternKey name_key(const Link *link, const char *name, size_t length, bool may_have_version)
{
    const char *at = may_have_version ? memchr(name, '@', length) : NULL;
    if (at && at[1] == '@')
        length = (size_t)(at - name);
    return interner_key(&link->names, name, (uint32_t)length, 0);
}

static bool has_at_sign(Bytes names)
{
    return names.size && memchr(names.data, '@', names.size);
}

bool offer_index(Link *link, Worker *worker, const Input *input)
{
    return offer_archive_index(&link->names, worker, &input->archive, input->member_offsets,
                               input->first_file,
                               (IndexOffer){offsetof(Symbol, provider), .has_versions = true});
}

static uint32_t intern_name(Link *link, Worker *worker, const char *name, SymbolId *id)
{
    InternKey key = name_key(link, name, strlen(name), true);
    return interner_add(&link->names, worker, &key, 1, id);
}

bool offer_object(Link *link, Worker *worker, const InputFile *file)
{
    uint32_t room = file->symbol_count - file->first_global;
    if (!interner_reserve(&link->names, room))
        return false;
    for (uint32_t i = file->first_global; i < file->symbol_count; i++) {
        if (file->symbols[i].section == SHN_UNDEF)
            continue;
        SymbolId id;
        room -= intern_name(link, worker, file_symbol_name(file, i), &id);
        atomic_raise_u32(&link_symbol(link, id)->provider, ~file->id);
    }
    interner_release(&link->names, room);
    return true;
}

bool check_object_symbols(const Link *link, Worker *worker, InputFile *file)
{
    for (uint32_t i = file->first_global; i < file->symbol_count; i++) {
        const ElfSymbol *symbol = &file->symbols[i];
        if (UNLIKELY(symbol->name >= file->symbol_names.size || elf_symbol_binding(symbol) == STB_LOCAL))
            return file_error(worker, file, "damaged: global symbol %u has an invalid name or binding", i);
        if (LIKELY(symbol->section < min_u64(file->header_count, SHN_LORESERVE)))
            continue;
        if (symbol_is_common(link, symbol) && !file->just_symbols) {
            file->common_count++;
            if (same_text(file_symbol_name(file, i), "__gnu_lto_slim"))
                file->ir = IR_GCC_SLIM;
        } else if (symbol->section != SHN_ABS && symbol->section != SHN_XINDEX) {
            return file_error(worker, file, "damaged: symbol %s has an invalid section index",
                              file_symbol_name(file, i));
        }
    }
    return true;
}

Strength object_symbol_strength(const Link *link, const ElfSymbol *symbol)
{
    if (symbol->section == SHN_UNDEF)
        return STRENGTH_NONE;
    if (symbol_is_common(link, symbol))
        return STRENGTH_COMMON;
    return elf_symbol_binding(symbol) == STB_GLOBAL ? STRENGTH_STRONG : STRENGTH_WEAK;
}

static uint32_t visibility_facts(const ElfSymbol *symbol)
{
    static const uint16_t facts[] = {
        [STV_INTERNAL] = FACT_HIDDEN, [STV_HIDDEN] = FACT_HIDDEN, [STV_PROTECTED] = FACT_PROTECTED};
    return facts[elf_symbol_visibility(symbol)];
}

static void claim_object_symbol(Link *link, Worker *worker, InputFile *file, uint32_t index, SymbolId *id)
{
    ResolverWorker *found = &link->resolver->workers[worker->index];
    const ElfSymbol *entry = &file->symbols[index];
    Symbol *symbol = link_symbol(link, *id);
    Strength strength = object_symbol_strength(link, entry);
    uint32_t facts = FACT_IN_OBJECT | visibility_facts(entry);
    if (strength == STRENGTH_NONE) {
        if (UNLIKELY(file->just_symbols))
            return;
        if (UNLIKELY(RELAXED(symbol->facts) & FACT_WRAPPED)) {
            *id = *(const SymbolId *)name_map_get(&link->resolver->wraps, id, sizeof *id);
            symbol = link_symbol(link, *id);
        }
        if (elf_symbol_binding(entry) != STB_WEAK)
            facts |= FACT_STRONG_REFERENCE;
        if (UNLIKELY(file->has_versioned_names) && memchr(symbol->name, '@', symbol->length))
            link->resolver->has_versioned_references = true;
    } else if (UNLIKELY(strength == STRENGTH_COMMON)) {
        VEC_PUSH(&worker->arena, &found->commons, *id);
    }
    atomic_raise_u64(&symbol->definition, definition_claim(strength, file->id, index));
    // A new visibility counts too: it rules out a library's definition.
    if ((atomic_set_bits(&symbol->facts, facts) & ~(uint32_t)FACT_IN_OBJECT) &&
        claim_strength(RELAXED(symbol->definition)) <= STRENGTH_SHARED)
        VEC_PUSH(&worker->arena, &found->wanted, *id);
}

// Interns the globals from `first` on, at most a batch of them. Returns how many names were new.
static uint32_t intern_globals(Link *link, Worker *worker, InputFile *file, uint32_t first, uint32_t count)
{
    InternKey keys[INTERN_BATCH];
    for (uint32_t i = 0; i < count; i++)
        __builtin_prefetch(file_symbol_name(file, first + i));
    for (uint32_t i = 0; i < count; i++) {
        const char *name = file_symbol_name(file, first + i);
        keys[i] = name_key(link, name, strlen(name), file->has_versioned_names);
    }
    return interner_add(&link->names, worker, keys, count, &file->globals[first - file->first_global]);
}

static uint32_t claim_groups(Link *link, Worker *worker, InputFile *file)
{
    uint32_t added = 0;
    VEC_EACH (group, &file->groups) {
        if (!group->is_comdat)
            continue;
        if (group->signature >= file->first_global && file->symbols[group->signature].section != SHN_UNDEF)
            group->signature = file_global(file, group->signature);
        else
            added +=
                intern_name(link, worker, object_local_name(link, file, group->signature), &group->signature);
        atomic_raise_u32(&link_symbol(link, group->signature)->group, ~file->id);
    }
    VEC_EACH (header, &file->link_once_sections) {
        Group group = {*header, 0, true};
        added += intern_name(link, worker, name_in_table(file->section_names, file->headers[*header].name),
                             &group.signature);
        atomic_raise_u32(&link_symbol(link, group.signature)->group, ~file->id);
        VEC_PUSH(&worker->arena, &file->groups, group);
    }
    return added;
}

bool claim_object(Link *link, Worker *worker, InputFile *file)
{
    uint32_t global_count = file->symbol_count - file->first_global;
    uint64_t room = (uint64_t)global_count + file->groups.count + file->link_once_sections.count;
    if (!interner_reserve(&link->names, room))
        return false;
    file->globals = NEW_ARRAY(&worker->arena, SymbolId, global_count);
    file->has_versioned_names = has_at_sign(file->symbol_names);
    for (uint32_t first = file->first_global; first < file->symbol_count; first += INTERN_BATCH) {
        uint32_t count = (uint32_t)min_u64(INTERN_BATCH, file->symbol_count - first);
        room -= intern_globals(link, worker, file, first, count);
        for (uint32_t i = first; i < first + count; i++)
            claim_object_symbol(link, worker, file, i, &file->globals[i - file->first_global]);
    }
    room -= claim_groups(link, worker, file);
    interner_release(&link->names, room);
    return true;
}

bool library_symbol_is_default(const Link *link, const InputFile *file, uint32_t index)
{
    const ElfSymbol *entry = &file->symbols[index];
    uint16_t version = shared_symbol_version(link, file, index);
    return entry->section != SHN_UNDEF && elf_symbol_binding(entry) != STB_LOCAL &&
           version != VER_NDX_LOCAL && !(version & VERSION_HIDDEN);
}

static void claim_library_symbol(Link *link, Worker *worker, const InputFile *file, uint32_t index)
{
    const ElfSymbol *entry = &file->symbols[index];
    SymbolId id = file_global(file, index);
    Symbol *symbol = link_symbol(link, id);
    uint32_t facts = FACT_IN_LIBRARY;
    if (library_symbol_is_default(link, file, index))
        atomic_raise_u64(&symbol->definition, definition_claim(STRENGTH_SHARED, file->id, index));
    else if (entry->section == SHN_UNDEF && elf_symbol_binding(entry) != STB_WEAK &&
             !shared_version_name(link, file, index))
        facts |= FACT_LIBRARY_NEEDS;
    if (atomic_set_bits(&symbol->facts, facts) & FACT_LIBRARY_NEEDS)
        VEC_PUSH(&worker->arena, &link->resolver->workers[worker->index].wanted, id);
}

bool claim_library(Link *link, Worker *worker, InputFile *file)
{
    uint32_t room = file->symbol_count - file->first_global;
    if (!interner_reserve(&link->names, room))
        return false;
    file->globals = NEW_ARRAY(&worker->arena, SymbolId, room);
    for (uint32_t first = file->first_global; first < file->symbol_count; first += INTERN_BATCH) {
        uint32_t count = (uint32_t)min_u64(INTERN_BATCH, file->symbol_count - first);
        room -= intern_globals(link, worker, file, first, count);
        for (uint32_t i = first; i < first + count; i++)
            claim_library_symbol(link, worker, file, i);
    }
    interner_release(&link->names, room);
    return true;
}
