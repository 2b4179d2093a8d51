// Binding: from the claims that won to sections and values.
#include "base/pool.h"
#include "base/sort.h"
#include "pe/diagnose/messages.h"
#include "pe/input/directives.h"
#include "pe/input/long_imports.h"
#include "pe/input/object.h"
#include "pe/resolve/comdat.h"
#include "pe/resolve/resolve.h"
#include "pe/resolve/symbols.h"
#include "pe/select/sections.h"
#include "pe/synthetic/internal.h"
#include "pe/synthetic/standard_symbols.h"

#define LARGEST_NATURAL_ALIGNMENT 32

static int compare_places(const void *a, const void *b, const void *context)
{
    (void)context;
    const PeRecordPlace *left = a, *right = b;
    return compare_u64(DIAG_ORDER(left->file->id, left->index), DIAG_ORDER(right->file->id, right->index));
}

// Joins one list of every worker, in the order of the inputs.
static PeRecordPlaces gather(PeLink *link, size_t list_offset)
{
    PeRecordPlaces all = {0};
    for (uint32_t i = 0; i < link->worker->runtime->worker_count; i++) {
        const PeRecordPlaces *list = (const void *)((const char *)&link->resolver->workers[i] + list_offset);
        VEC_EACH (place, list)
            VEC_PUSH(link->arena, &all, *place);
    }
    sort_stable(link->arena, all.items, all.count, sizeof *all.items, compare_places, NULL);
    return all;
}

static PeRecordPlace winner_of(const PeLink *link, const PeSymbol *symbol)
{
    return (PeRecordPlace){pe_owner(link, symbol), pe_claim_index(RELAXED(symbol->claim))};
}

static uint32_t size_of_definition(PeRecordPlace place)
{
    PeRecord record = pe_record(place.file, place.index);
    return record.section ? pe_section_header(place.file, (uint32_t)record.section)->size : record.value;
}

static void prefer_largest(PeLink *link, const PeRecordPlaces *places, PeStrength strength)
{
    VEC_EACH (place, places) {
        PeSymbol *symbol = pe_symbol(link, place->file->globals[place->index]);
        if (pe_claim_strength(symbol->claim) == strength &&
            size_of_definition(*place) > size_of_definition(winner_of(link, symbol)))
            symbol->claim = pe_claim(strength, place->file->id, place->index);
    }
}

static void allocate_commons(PeLink *link, const PeRecordPlaces *commons)
{
    VEC_EACH (place, commons) {
        PeSymbolId id = place->file->globals[place->index];
        if (!pe_is_winner(pe_symbol(link, id), place->file, place->index))
            continue;
        uint32_t size = size_of_definition(*place);
        PeSection *section =
            pe_new_section(link, PE_GROUP_COMMON, "COMMON",
                           (uint32_t)min_u64(next_power_of_two(size), LARGEST_NATURAL_ALIGNMENT));
        section->size = size;
        section->state = link->options->gc_sections ? 0 : PE_SECTION_LIVE;
        pe_define(link, id, section, 0);
    }
    VEC_EACH (file, &link->files) {
        if (!(*file)->directives)
            continue;
        VEC_EACH (asked, &(*file)->directives->common_alignments) {
            PeSection *section = pe_symbol(link, pe_find(link, asked->name))->section;
            if (section && section->group == PE_GROUP_COMMON)
                section->alignment = (uint8_t)max_u64(section->alignment, asked->value);
        }
    }
}

static Bytes unpadded_contents(PeRecordPlace place, uint32_t *size)
{
    uint32_t number = pe_section_of_record(place.file, place.index);
    Bytes contents = pe_section_contents(place.file, number);
    *size = size_of_definition(place) - place.file->comdats[number].padding;
    return (Bytes){contents.data, min_u64(contents.size, *size)};
}

static void compare_copies(const PeLink *link, Worker *worker, PeRecordPlace loser, uint8_t selection)
{
    const PeSymbol *symbol = pe_symbol(link, loser.file->globals[loser.index]);
    PeRecordPlace winner = winner_of(link, symbol);
    Bytes ours = pe_section_contents(loser.file, pe_section_of_record(loser.file, loser.index));
    Bytes theirs = pe_section_contents(winner.file, pe_section_of_record(winner.file, winner.index));
    bool is_exact = selection == COFF_SELECT_EXACT;
    if (size_of_definition(loser) == size_of_definition(winner) && (!is_exact || same_bytes(ours, theirs)))
        return;
    // Other compilers round sizes differently, and promise less.
    if (!is_exact &&
        winner.file->comdats[pe_section_of_record(winner.file, winner.index)].selection != selection)
        return;
    uint32_t our_size, their_size;
    ours = unpadded_contents(loser, &our_size);
    theirs = unpadded_contents(winner, &their_size);
    if (our_size != their_size || (is_exact && !same_bytes(ours, theirs)))
        VEC_PUSH(&worker->arena, &link->resolver->workers[worker->index].duplicates, loser);
}

static void check_loser(const PeLink *link, Worker *worker, PeFile *file, uint32_t index, PeRecord record)
{
    const PeSymbol *symbol = pe_symbol(link, file->globals[index]);
    PeStrength winning = pe_claim_strength(RELAXED(symbol->claim));
    const PeComdat *comdat = record.section > 0 && file->comdats ? &file->comdats[record.section] : NULL;
    uint8_t selection = comdat ? comdat->selection : 0;
    if (selection == COFF_SELECT_SAME_SIZE || selection == COFF_SELECT_EXACT) {
        if (winning == PE_STRENGTH_COMDAT && comdat->number == index)
            compare_copies(link, worker, (PeRecordPlace){file, index}, selection);
    } else if (selection <= COFF_SELECT_UNIQUE && winning == PE_STRENGTH_STRONG && !file->is_import_stub) {
        PeRecordPlace winner = winner_of(link, symbol);
        PeRecord first = pe_record(winner.file, winner.index);
        if (record.section != COFF_ABSOLUTE || first.section != COFF_ABSOLUTE || first.value != record.value)
            VEC_PUSH(&worker->arena, &link->resolver->workers[worker->index].duplicates,
                     (PeRecordPlace){file, index});
    }
}

static void take_meaning(PeSymbol *symbol, const PeFile *file, PeRecord record)
{
    uint32_t number = (uint32_t)record.section;
    symbol->section = number <= file->section_count ? file->sections[number] : NULL;
    symbol->value = record.value;
    symbol->is_code = (record.type & 0x30) == COFF_TYPE_FUNCTION;
    symbol->kind = record.section == COFF_ABSOLUTE ? PE_SYMBOL_ABSOLUTE
                   : symbol->section               ? PE_SYMBOL_IN_SECTION
                                                   : PE_SYMBOL_DISCARDED;
}

static void bind_winner(const PeLink *link, Worker *worker, const PeFile *file, uint32_t index,
                        PeRecord record)
{
    PeResolverWorker *found = &link->resolver->workers[worker->index];
    PeSymbolId id = file->globals[index];
    PeSymbol *symbol = pe_symbol(link, id);
    if (!record.section) {
        if (record.storage_class != COFF_CLASS_WEAK)
            return;
        uint32_t fallback = pe_weak_aux(file, index)->fallback;
        if (file->globals[fallback]) {
            symbol->kind = PE_SYMBOL_ALIAS;
            symbol->value = file->globals[fallback];
            VEC_PUSH(&worker->arena, &found->aliases, id);
            return;
        }
        if (pe_strength(link, id) == PE_STRENGTH_NULL)
            symbol->facts |= PE_FACT_NULL;
        record = pe_record(file, fallback);
    }
    take_meaning(symbol, file, record);
    if (UNLIKELY(symbol->kind == PE_SYMBOL_DISCARDED))
        VEC_PUSH(&worker->arena, &found->discarded, id);
}

static void bind_imports(const PeLink *link, const PeFile *file)
{
    for (uint32_t i = 0; i < file->imports.count; i++) {
        const PeImport *import = &file->imports.items[i];
        PeSymbol *slot = pe_symbol(link, import->slot_symbol), *plain = pe_symbol(link, import->plain_symbol);
        if (pe_is_winner(slot, file, 2 * i))
            slot->kind = PE_SYMBOL_IMPORTED;
        if (import->plain_symbol && pe_is_winner(plain, file, 2 * i + 1)) {
            plain->kind = PE_SYMBOL_IMPORTED;
            plain->value = import->slot_symbol;
        }
    }
}

static void bind_file(void *context, Worker *worker, uint32_t place)
{
    const PeLink *link = context;
    PeFile *file = link->files.items[place];
    if (file->kind == PE_FILE_IMPORTS)
        bind_imports(link, file);
    if (file->kind != PE_FILE_OBJECT)
        return;
    for (uint32_t i = 0; i < file->symbol_count; i++)
        if (file->globals[i])
            __builtin_prefetch(&pe_symbol(link, file->globals[i])->claim);
    pe_select_sections(link, worker, file);
    for (uint32_t i = 0; i < file->symbol_count; i++) {
        if (!file->globals[i])
            continue;
        PeRecord record = pe_record(file, i);
        if (pe_is_winner(pe_symbol(link, file->globals[i]), file, i))
            bind_winner(link, worker, file, i, record);
        else if (record.section)
            check_loser(link, worker, file, i, record);
    }
}

// A symbol that does not lead its COMDAT section may have won in a copy that lost.
static void rescue_discarded(PeLink *link)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < link->worker->runtime->worker_count; i++)
        count += link->resolver->workers[i].discarded.count;
    for (uint32_t place = 0; count && place < link->files.count; place++) {
        const PeFile *file = link->files.items[place];
        for (uint32_t i = 0; file->kind == PE_FILE_OBJECT && i < file->symbol_count; i++) {
            PeSymbol *symbol = pe_symbol(link, file->globals[i]);
            if (symbol->kind != PE_SYMBOL_DISCARDED || !file->sections[pe_section_of_record(file, i)])
                continue;
            symbol->claim = pe_claim(pe_claim_strength(symbol->claim), file->id, i);
            take_meaning(symbol, file, pe_record(file, i));
        }
    }
}

static void copy_meaning(PeSymbol *symbol, const PeSymbol *from)
{
    symbol->kind = from->kind;
    symbol->is_code = from->is_code;
    symbol->section = from->section;
    symbol->value = from->value;
}

void pe_settle_alias(PeLink *link, PeSymbolId id)
{
    // Each alias on the way is undefined for now, so a circle ends there and stays so.
    IndexList *way = &link->resolver->aliases_followed;
    for (; pe_symbol(link, id)->kind == PE_SYMBOL_ALIAS; id = (PeSymbolId)pe_symbol(link, id)->value) {
        VEC_PUSH(link->arena, way, id);
        pe_symbol(link, id)->kind = PE_SYMBOL_UNDEFINED;
    }
    while (way->count) {
        PeAlias step = {way->items[--way->count], id};
        PeSymbol *symbol = pe_symbol(link, step.alias);
        copy_meaning(symbol, pe_symbol(link, step.target));
        symbol->facts |= pe_symbol(link, step.target)->facts & PE_FACT_AUTO_IMPORT;
        if (symbol->kind == PE_SYMBOL_IMPORTED) {
            symbol->value = step.target;
            VEC_PUSH(link->arena, &link->resolver->import_aliases, step);
        }
        id = step.alias;
    }
}

void pe_settle_import_aliases(PeLink *link)
{
    VEC_EACH (alias, &link->resolver->import_aliases)
        copy_meaning(pe_symbol(link, alias->alias), pe_symbol(link, alias->target));
}

static void check_required_symbols(PeLink *link)
{
    VEC_EACH (name, &link->options->require_defined)
        if (!pe_is_defined(link, pe_find(link, *name)))
            diag_error(link->worker, 0, "required symbol %s is not defined",
                       pe_shown_name(link, link->arena, *name));
}

bool pe_bind(PeLink *link)
{
    if (link->options->pe.delay_loads.count)
        pe_delay_long_imports(link);
    PeRecordPlaces commons = gather(link, offsetof(PeResolverWorker, commons));
    PeRecordPlaces largest = gather(link, offsetof(PeResolverWorker, largest));
    prefer_largest(link, &commons, PE_STRENGTH_COMMON);
    prefer_largest(link, &largest, PE_STRENGTH_COMDAT);
    pe_add_internal_file(link);
    pe_define_standard_symbols(link);
    pe_apply_fallbacks(link);
    parallel_for(link->worker, "bind files", link->files.count, bind_file, link);
    if (!diag_checkpoint(link->worker))
        return false;

    rescue_discarded(link);
    allocate_commons(link, &commons);
    pe_apply_assignments(link);
    for (uint32_t i = 0; i < link->worker->runtime->worker_count; i++)
        VEC_EACH (id, &link->resolver->workers[i].aliases)
            pe_settle_alias(link, *id);
    PeRecordPlaces duplicates = gather(link, offsetof(PeResolverWorker, duplicates));
    VEC_EACH (loser, &duplicates) {
        const PeSymbol *symbol = pe_symbol(link, loser->file->globals[loser->index]);
        PeRecordPlace winner = winner_of(link, symbol);
        pe_report_duplicate(link, winner.file, winner.index, loser->file, loser->index, symbol->name);
    }
    check_required_symbols(link);
    return true;
}
