// What one file adds to the table of names.
#include "passes/archive_index.h"
#include "pe/input/directives.h"
#include "pe/input/imports.h"
#include "pe/input/object.h"
#include "pe/resolve/comdat.h"
#include "pe/resolve/resolve.h"
#include "pe/resolve/symbols.h"

#define FEATURE_SAFE_SEH 1

static InternKey key_of(const PeLink *link, const char *name)
{
    return interner_key(&link->names, name, (uint32_t)strlen(name), PE_SPACE_SYMBOLS);
}

bool pe_offer_index(PeLink *link, Worker *worker, const PeInput *input)
{
    return offer_archive_index(&link->names, worker, &input->archive, input->member_offsets,
                               input->first_file, (IndexOffer){offsetof(PeSymbol, provider)});
}

// The assembler's name for what a weak symbol falls back to. It is external, but two files may share one.
static bool is_weak_fallback(const char *name)
{
    return name[0] == '.' && starts_with(name, ".weak.");
}

static bool is_external(PeRecord record)
{
    return record.storage_class == COFF_CLASS_EXTERNAL || record.storage_class == COFF_CLASS_WEAK;
}

static const char *slot_name(Arena *arena, const PeImport *import)
{
    size_t length = strlen(import->symbol);
    char *name = arena_alloc(arena, sizeof PE_SLOT_PREFIX + length, 1);
    memcpy(stpcpy(name, PE_SLOT_PREFIX), import->symbol, length + 1);
    return name;
}

static PeSymbolId intern(PeLink *link, Worker *worker, InternKey key, uint64_t *room)
{
    PeSymbolId id;
    *room -= interner_add(&link->names, worker, &key, 1, &id);
    return id;
}

static bool is_sound_weak(const PeFile *file, uint32_t index, PeRecord record)
{
    return record.aux_count && index + 1 < file->symbol_count &&
           pe_weak_aux(file, index)->fallback < file->symbol_count;
}

bool pe_offer_file(PeLink *link, Worker *worker, const PeFile *file)
{
    Arena *arena = &worker->arena;
    TextList names = {0};
    for (uint32_t i = 0; i < file->symbol_count; i += 1U + pe_record(file, i).aux_count) {
        PeRecord record = pe_record(file, i);
        bool is_weak_definition = record.storage_class == COFF_CLASS_WEAK && is_sound_weak(file, i, record) &&
                                  !pe_falls_back_to_null(file, i);
        if (is_weak_definition || (is_external(record) && (record.section || record.value)))
            VEC_PUSH(arena, &names, pe_record_name(arena, file, i));
    }
    VEC_EACH (import, &file->imports) {
        VEC_PUSH(arena, &names, slot_name(arena, import));
        if (import->type != COFF_IMPORT_DATA)
            VEC_PUSH(arena, &names, import->symbol);
    }
    uint64_t room = names.count;
    if (!interner_reserve(&link->names, room))
        return false;
    VEC_EACH (name, &names)
        atomic_raise_u32(&pe_symbol(link, intern(link, worker, key_of(link, *name), &room))->provider,
                         ~file->id);
    interner_release(&link->names, room);
    return true;
}

PeSymbolId pe_wrapped_reference(const PeLink *link, PeSymbolId id)
{
    const PeSymbolId *other = name_map_get(&link->resolver->wraps, &id, sizeof id);
    return other ? *other : id;
}

PeSymbolId pe_claim_symbol(PeLink *link, Worker *worker, PeSymbolId id, uint64_t claim, uint32_t facts)
{
    PeSymbol *symbol = pe_symbol(link, id);
    PeStrength strength = pe_claim_strength(claim);
    if (strength <= PE_STRENGTH_NULL && UNLIKELY(RELAXED(symbol->facts) & PE_FACT_WRAPPED)) {
        id = pe_wrapped_reference(link, id);
        symbol = pe_symbol(link, id);
    }
    if (UNLIKELY(strength == PE_STRENGTH_NULL))
        VEC_PUSH(&worker->arena, &link->resolver->workers[worker->index].weakly_used, id);
    if (strength == PE_STRENGTH_NONE)
        facts |= PE_FACT_WANTED;
    else
        atomic_raise_u64(&symbol->claim, claim);
    if ((atomic_set_bits(&symbol->facts, facts) & PE_FACT_WANTED) &&
        pe_strength(link, id) <= PE_STRENGTH_IMPORT)
        VEC_PUSH(&worker->arena, &link->resolver->workers[worker->index].wanted, id);
    return id;
}

bool pe_claim_imports(PeLink *link, Worker *worker, PeFile *file)
{
    uint64_t room = 2 * (uint64_t)file->imports.count;
    if (!interner_reserve(&link->names, room))
        return false;
    for (uint32_t i = 0; i < file->imports.count; i++) {
        PeImport *import = &file->imports.items[i];
        import->slot_symbol = intern(link, worker, key_of(link, slot_name(&worker->arena, import)), &room);
        pe_claim_symbol(link, worker, import->slot_symbol, pe_claim(PE_STRENGTH_IMPORT, file->id, 2 * i), 0);
        if (import->type == COFF_IMPORT_DATA)
            continue;
        import->plain_symbol = intern(link, worker, key_of(link, import->symbol), &room);
        pe_claim_symbol(link, worker, import->plain_symbol, pe_claim(PE_STRENGTH_IMPORT, file->id, 2 * i + 1),
                        0);
    }
    interner_release(&link->names, room);
    return true;
}

// One object's symbols on their way into the table.
typedef struct {
    PeLink *link;
    Worker *worker;
    PeFile *file;
    uint64_t room;
    uint32_t count;
    uint32_t indices[INTERN_BATCH];
    const char *names[INTERN_BATCH];
} Claimer;

static PeStrength strength_in_section(Claimer *claimer, uint32_t index, uint32_t number)
{
    PeFile *file = claimer->file;
    PeComdat *comdat = file->comdats ? &file->comdats[number] : NULL;
    if (!comdat || !comdat->selection)
        return file->is_import_stub ? PE_STRENGTH_IMPORT : PE_STRENGTH_STRONG;
    if (comdat->rule == PE_COMDAT_NONE) {
        comdat->rule = PE_COMDAT_LED;
        comdat->number = index;
        if (comdat->selection == COFF_SELECT_LARGEST)
            VEC_PUSH(&claimer->worker->arena,
                     &claimer->link->resolver->workers[claimer->worker->index].largest,
                     (PeRecordPlace){file, index});
    }
    return comdat->selection == COFF_SELECT_UNIQUE ? PE_STRENGTH_STRONG : PE_STRENGTH_COMDAT;
}

static void claim_record(Claimer *claimer, uint32_t index, PeSymbolId id)
{
    PeFile *file = claimer->file;
    PeRecord record = pe_record(file, index);
    PeStrength strength = PE_STRENGTH_NONE;
    uint32_t facts = PE_FACT_IN_OBJECT;
    if (record.section > 0) {
        strength = strength_in_section(claimer, index, (uint32_t)record.section);
    } else if (record.section == COFF_ABSOLUTE) {
        strength = PE_STRENGTH_STRONG;
    } else if (record.storage_class == COFF_CLASS_WEAK) {
        strength = pe_falls_back_to_null(file, index) ? PE_STRENGTH_NULL : PE_STRENGTH_WEAK;
        facts |= pe_weak_aux(file, index)->search == COFF_WEAK_LIBRARY ? PE_FACT_WANTED : 0;
    } else if (record.value) {
        strength = PE_STRENGTH_COMMON;
        VEC_PUSH(&claimer->worker->arena, &claimer->link->resolver->workers[claimer->worker->index].commons,
                 (PeRecordPlace){file, index});
    }
    file->globals[index] =
        pe_claim_symbol(claimer->link, claimer->worker, id, pe_claim(strength, file->id, index), facts);
}

static void claim_batch(Claimer *claimer)
{
    InternKey keys[INTERN_BATCH];
    PeSymbolId ids[INTERN_BATCH];
    uint32_t count = 0;
    for (uint32_t i = 0; i < claimer->count; i++) {
        uint32_t index = claimer->indices[i];
        if (UNLIKELY(is_weak_fallback(claimer->names[i])) && pe_record(claimer->file, index).section)
            continue;
        if (UNLIKELY(!claimer->names[i][0]))
            pe_file_error(claimer->worker, claimer->file, "damaged: symbol %u has no name", index);
        claimer->indices[count] = index;
        keys[count++] = key_of(claimer->link, claimer->names[i]);
    }
    if (count)
        claimer->room -= interner_add(&claimer->link->names, claimer->worker, keys, count, ids);
    for (uint32_t i = 0; i < count; i++)
        claim_record(claimer, claimer->indices[i], ids[i]);
    claimer->count = 0;
}

// The first symbol in a COMDAT section is the section's own, and says how to choose among copies.
static bool note_local(Worker *worker, PeFile *file, uint32_t index, PeRecord record)
{
    PeComdat *comdat = &file->comdats[record.section];
    if (comdat->selection) {
        comdat->has_locals = true;
        return true;
    }
    const CoffSection *header = pe_section_header(file, (uint32_t)record.section);
    if (!record.aux_count || record.type || !(header->flags & COFF_SECTION_COMDAT))
        return true;
    const CoffSectionAux *aux = pe_raw_record(file, index + 1);
    comdat->selection = aux->selection;
    if (aux->size < header->size && header->size - aux->size <= PE_MOST_PADDING)
        comdat->padding = (header->size - aux->size) & PE_MOST_PADDING;
    if (aux->selection == COFF_SELECT_ASSOCIATIVE) {
        comdat->rule = PE_COMDAT_CHILD;
        comdat->number =
            aux->parent | (file->symbol_size == sizeof(CoffBigSymbol) ? (uint32_t)aux->parent_high << 16 : 0);
        if (!comdat->number || comdat->number > file->section_count)
            return pe_file_error(worker, file,
                                 "damaged: section %d is associated with one that does not exist",
                                 record.section);
    }
    return aux->selection <= COFF_SELECT_NEWEST ||
           pe_file_error(worker, file, "damaged: section %d has the unknown COMDAT selection %u",
                         record.section, aux->selection);
}

static bool claim_records(Claimer *claimer)
{
    PeFile *file = claimer->file;
    Worker *worker = claimer->worker;
    for (uint32_t i = 0; i < file->symbol_count;) {
        PeRecord record = pe_record(file, i);
        if (UNLIKELY(record.aux_count >= file->symbol_count - i ||
                     record.section > (int64_t)file->section_count ||
                     (record.storage_class == COFF_CLASS_WEAK && !record.section &&
                      !is_sound_weak(file, i, record))))
            return pe_file_error(worker, file,
                                 "damaged: symbol %u has an invalid section or auxiliary record", i);
        if (is_external(record) && record.section >= COFF_ABSOLUTE) {
            const char *name = pe_record_name(&worker->arena, file, i);
            __builtin_prefetch(name);
            claimer->names[claimer->count] = name;
            claimer->indices[claimer->count++] = i;
            if (claimer->count == INTERN_BATCH)
                claim_batch(claimer);
        } else if (record.section > 0) {
            if (file->comdats && !note_local(worker, file, i, record))
                return false;
        } else if (record.section == COFF_ABSOLUTE &&
                   memcmp(pe_raw_record(file, i), "@feat.00", COFF_NAME_SIZE) == 0) {
            file->is_safe_for_seh = record.value & FEATURE_SAFE_SEH;
        }
        i += 1U + record.aux_count;
    }
    claim_batch(claimer);
    return true;
}

static void claim_leaderless(Claimer *claimer, uint32_t number)
{
    PeFile *file = claimer->file;
    PeComdat *comdat = &file->comdats[number];
    const char *name = pe_section_name(&claimer->worker->arena, file, number);
    if (starts_with(name, ".xdata")) {
        comdat->rule = PE_COMDAT_UNWIND_DATA;
    } else if (starts_with(name, ".pdata") || starts_with(name, ".eh_frame") ||
               starts_with(name, ".debug_frame")) {
        comdat->rule = PE_COMDAT_UNWIND_TABLE;
    } else if (!comdat->has_locals && comdat->selection != COFF_SELECT_UNIQUE && strchr(name, '$') &&
               !starts_with(name, ".text") && !starts_with(name, ".gcc_except_table")) {
        InternKey key =
            interner_key(&claimer->link->names, name, (uint32_t)strlen(name), PE_SPACE_SECTION_NAMES);
        comdat->rule = PE_COMDAT_NAMED;
        comdat->number = intern(claimer->link, claimer->worker, key, &claimer->room);
        atomic_raise_u64(&pe_symbol(claimer->link, comdat->number)->claim,
                         pe_claim(PE_STRENGTH_COMDAT, file->id, number));
    }
}

static void look_at_sections(const PeLink *link, Worker *worker, PeFile *file)
{
    uint32_t flags = 0;
    for (uint32_t number = 1; number <= file->section_count; number++) {
        const CoffSection *header = pe_section_header(file, number);
        flags |= header->flags;
        if (header->name[0] != '.')
            continue;
        if (memcmp(header->name, ".drectve", COFF_NAME_SIZE) == 0)
            pe_read_directives(link, worker, file, pe_section_contents(file, number));
        file->has_import_descriptor |= memcmp(header->name, ".idata$2", COFF_NAME_SIZE) == 0;
        file->has_export_table |= memcmp(header->name, ".edata", sizeof ".edata") == 0;
        file->has_resources |= memcmp(header->name, ".rsrc", strlen(".rsrc")) == 0;
        // The head and the tail of a library have one too, but with no import in it.
        file->is_import_stub |= memcmp(header->name, ".idata$5", COFF_NAME_SIZE) == 0 && file->archive;
    }
    if (flags & COFF_SECTION_COMDAT)
        file->comdats = NEW_ARRAY(&worker->arena, PeComdat, (size_t)file->section_count + 1);
}

bool pe_claim_object(PeLink *link, Worker *worker, PeFile *file)
{
    Claimer claimer = {link, worker, file, file->symbol_count};
    if (!interner_reserve(&link->names, claimer.room))
        return false;
    file->globals = NEW_ARRAY(&worker->arena, PeSymbolId, file->symbol_count);
    look_at_sections(link, worker, file);
    if (claim_records(&claimer) && file->comdats)
        for (uint32_t number = 1; number <= file->section_count; number++)
            if (file->comdats[number].selection && file->comdats[number].rule == PE_COMDAT_NONE)
                claim_leaderless(&claimer, number);
    interner_release(&link->names, claimer.room);
    return true;
}
