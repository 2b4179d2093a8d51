// Giving the symbols of objects their atoms.
#include "base/diag.h"
#include "base/pool.h"
#include "macho/input/object.h"
#include "macho/name_sort.h"
#include "macho/resolve/resolve.h"
#include "macho/resolve/resolver.h"
#include "macho/unwind/unwind.h"

#define LOOK_AHEAD 8

typedef struct {
    MachoLink *link;
    WorkerSymbols *outside;
} Binder;

void macho_publish(const MachoLink *link, Worker *worker, MachoSymbol *symbol, uint32_t flags,
                   bool is_private, bool may_be_hidden)
{
    const DarwinOptions *options = link->options;
    bool is_exported = options->exported.given
                           ? symbol_set_has(&options->exported, symbol->name, symbol->name_size)
                           : !may_be_hidden;
    if (is_exported && options->unexported.given)
        is_exported = !symbol_set_has(&options->unexported, symbol->name, symbol->name_size);
    if (is_private && options->exported.given &&
        name_map_get(&options->exported.exact, symbol->name, symbol->name_size))
        diag_warning(worker, DIAG_ORDER(symbol->file->number, 0), "cannot export %s: it is hidden in %s",
                     macho_display_name(link, &worker->arena, symbol->name), symbol->file->name);
    if (is_exported && !is_private && !(flags & SYM_REWRITTEN)) {
        bool is_replaceable =
            (flags & SYM_WEAK) || (options->flat_namespace && options->kind != DARWIN_EXECUTABLE);
        flags |= SYM_EXPORTED | (is_replaceable && symbol->kind == MACHO_DEFINED ? SYM_BOUND : 0);
    } else if (is_label_name(symbol->name)) {
        flags |= SYM_UNLISTED;
    }
    atomic_fetch_or_explicit(&symbol->flags, flags | SYM_GLOBAL, memory_order_relaxed);
}

// Returns the flags that go with the definition.
static uint32_t define(const MachoLink *link, MachoFile *file, const Nlist *entry, MachoSymbol *symbol)
{
    symbol->file = file;
    symbol->value = entry->value;
    if (nlist_is(entry, N_ABS)) {
        symbol->kind = MACHO_ABSOLUTE;
        return 0;
    }
    const MachoSection *section = &file->sections[entry->section - 1];
    symbol->kind = MACHO_DEFINED;
    symbol->atom = section_atom_at(section, entry->value - section->address);
    symbol->value -= section->address + symbol->atom->offset;
    uint32_t type = section->flags & SECTION_TYPE;
    if (UNLIKELY(type == S_MOD_INIT_FUNC_POINTERS) && darwin_uses_init_offsets(link->options, &link->target))
        return SYM_REWRITTEN | SYM_UNLISTED;
    return type == S_THREAD_LOCAL_VARIABLES ? SYM_THREAD_LOCAL : 0;
}

// What a name says about its atom.
static void name_atom(const MachoLink *link, const MachoSymbol *symbol, const Nlist *entry)
{
    Atom *atom = symbol->atom;
    if (!atom)
        return;
    uint32_t flags = symbol_flags(symbol);
    bool is_name = (flags & SYM_GLOBAL) || !(flags & SYM_UNLISTED);
    bool is_root = (entry->description & (N_NO_DEAD_STRIP | REFERENCED_DYNAMICALLY)) ||
                   ((flags & SYM_EXPORTED) && macho_exports_are_roots(link->options)) ||
                   (is_name && ((flags & SYM_GLOBAL) || !atom->size) &&
                    (!link->options->dead_strip || (atom->section->flags & S_ATTR_NO_DEAD_STRIP)));
    bool is_cold = entry->description & N_COLD_FUNC && symbol->file->splits_at_symbols;
    bool is_distinct = (flags & SYM_GLOBAL) && !(flags & SYM_UNLISTED) && atom->section->role != ROLE_PLAIN;
    atom_change_flags(atom,
                      (is_name ? ATOM_NAMED : 0) | (is_root ? ATOM_LIVE | ATOM_ROOT : 0) |
                          (is_cold ? ATOM_COLD : 0) | (is_distinct ? ATOM_ADDRESS_MATTERS : 0),
                      0);
}

static bool is_linked(const MachoFile *file, const Nlist *entry)
{
    return nlist_is(entry, N_ABS) ||
           (nlist_is(entry, N_SECT) && section_has_places(&file->sections[entry->section - 1]));
}

static void bind_local(const MachoLink *link, MachoFile *file, const Nlist *entry, MachoSymbol *symbol)
{
    symbol->name = nlist_name(file, entry);
    symbol->name_size = (uint32_t)strlen(symbol->name);
    uint32_t flags = define(link, file, entry, symbol) | (is_label_name(symbol->name) ? SYM_UNLISTED : 0);
    atomic_store_explicit(&symbol->flags, flags, memory_order_relaxed);
    name_atom(link, symbol, entry);
}

static void bind_winner(const MachoLink *link, Worker *worker, MachoFile *file, const Nlist *entry,
                        MachoSymbol *symbol)
{
    if (entry->description & N_SYMBOL_RESOLVER)
        diag_error(worker, DIAG_ORDER(file->number, 0), "%s: %s is a symbol resolver, which is unsupported",
                   file->name, macho_display_name(link, &worker->arena, symbol->name));
    bool is_weak = claim_strength(RELAXED(symbol->claim)) == STRENGTH_WEAK;
    uint32_t flags = define(link, file, entry, symbol) | (is_weak ? SYM_WEAK : 0) |
                     (entry->description & REFERENCED_DYNAMICALLY ? SYM_DYNAMICALLY_REFERENCED : 0);
    macho_publish(link, worker, symbol, flags, (entry->type & N_PEXT) || file->is_hidden,
                  is_weak && (entry->description & N_WEAK_REF));
    name_atom(link, symbol, entry);
}

static void bind_global(const Binder *binder, Worker *worker, MachoFile *file, uint32_t index)
{
    const MachoLink *link = binder->link;
    ResolverWorker *state = &link->resolver->workers[worker->index];
    const Nlist *entry = &file->nlists[index];
    MachoSymbol *symbol = file->symbols[index] = symbol_by_number(link, file->symbol_numbers[index]);
    uint64_t claim = RELAXED(symbol->claim);
    Strength strength = claim_strength(claim);
    if (nlist_is(entry, N_UNDF)) {
        if (entry->value)
            VEC_PUSH(&worker->arena, &state->commons, (FileSymbol){file, index});
        else if (strength < STRENGTH_COMMON && atomic_set_bits(&symbol->flags, SYM_OUTSIDE))
            VEC_PUSH(&worker->arena, &binder->outside[worker->index].symbols, symbol);
    } else if (strength != STRENGTH_ALIAS && claim_index(claim) == file->number) {
        if (is_linked(file, entry))
            bind_winner(link, worker, file, entry, symbol);
    } else if ((entry->description & N_WEAK_DEF) && nlist_is(entry, N_SECT)) {
        VEC_PUSH(&worker->arena, &file->losers, index);
    } else {
        VEC_PUSH(&worker->arena, &state->duplicates, (FileSymbol){file, index});
    }
}

static void bind_file(void *context, Worker *worker, uint32_t index)
{
    const Binder *binder = context;
    const MachoLink *link = binder->link;
    MachoFile *file = link->files.items[index];
    if (!macho_split_object(link, worker, file, &link->resolver->workers[worker->index].scratch))
        return;
    uint32_t local_count = 0;
    for (uint32_t i = 0; i < file->symbol_count; i++)
        local_count += !file->symbol_numbers[i] && is_linked(file, &file->nlists[i]);
    MachoSymbol *local = arena_alloc_array(&worker->arena, local_count, sizeof *local, 64);
    file->symbols = NEW_ARRAY(&worker->arena, MachoSymbol *, file->symbol_count);
    for (uint32_t i = 0; i < file->symbol_count; i++) {
        if (i + LOOK_AHEAD < file->symbol_count)
            __builtin_prefetch(symbol_by_number(link, file->symbol_numbers[i + LOOK_AHEAD]));
        if (file->symbol_numbers[i])
            bind_global(binder, worker, file, i);
        else if (is_linked(file, &file->nlists[i]))
            bind_local(link, file, &file->nlists[i], file->symbols[i] = local++);
    }
}

// What reaches such an atom through a label or its section reaches the winner instead.
static void discard_loser(const MachoFile *file, uint32_t index)
{
    const Nlist *entry = &file->nlists[index];
    const MachoSection *section = &file->sections[entry->section - 1];
    const MachoSymbol *winner = file->symbols[index];
    if (!file->splits_at_symbols || !section_has_places(section) || !winner->atom)
        return;
    Atom *atom = section_atom_at(section, entry->value - section->address);
    if ((atom_flags(atom) & ATOM_NAMED) || section->address + atom->offset != entry->value)
        return;
    atom_change_flags(atom, 0, ATOM_LIVE | ATOM_ROOT);
    if (!winner->value && winner->file != file) {
        atom->replacement = winner->atom;
        atom_change_flags(atom, ATOM_DISCARDED, 0);
    }
}

static void finish_file(void *context, Worker *worker, uint32_t index)
{
    MachoLink *link = context;
    MachoFile *file = link->files.items[index];
    for (uint32_t i = 0; link->resolver->aliases.count && i < file->symbol_count; i++)
        if (file->symbols[i])
            file->symbols[i] = symbol_behind(link, file->symbols[i]);
    for (uint32_t i = 0; i < file->losers.count; i++) {
        if (i + LOOK_AHEAD < file->losers.count)
            __builtin_prefetch(file->symbols[file->losers.items[i + LOOK_AHEAD]]);
        discard_loser(file, file->losers.items[i]);
    }
    Scratch *scratch = &link->resolver->workers[worker->index].scratch;
    macho_read_relocs(link, worker, file, scratch);
    unwind_read(link, worker, file, scratch);
}

// Code that was compiled for the common symbol may write past the end of what replaces it.
static void check_replaced_common(const MachoLink *link, const MachoFile *file, uint64_t size,
                                  const MachoSymbol *symbol)
{
    uint64_t room = symbol->atom ? symbol->atom->size - symbol->value : size;
    if (room < size)
        diag_warning(link->worker, DIAG_ORDER(file->number, 0),
                     "%s: the common symbol %s has %llu bytes, but its definition in %s has only %llu",
                     file->name, macho_display_name(link, link->arena, symbol->name),
                     (unsigned long long)size, symbol->file->name, (unsigned long long)room);
}

// The largest size and alignment count. The symbol belongs to the first file that has it.
static void define_commons(MachoLink *link)
{
    FileSymbolList commons = macho_take_file_symbols(link, offsetof(ResolverWorker, commons));
    if (!commons.count)
        return;
    MachoSection *section = macho_add_section(link, "__DATA", "__common", S_ZEROFILL, 0, commons.count);
    section->atom_count = 0;
    VEC_EACH (common, &commons) {
        const Nlist *entry = &common->file->nlists[common->index];
        MachoSymbol *symbol = common->file->symbols[common->index];
        if (claim_strength(symbol->claim) > STRENGTH_COMMON) {
            check_replaced_common(link, common->file, entry->value, symbol);
            continue;
        }
        if (entry->value > UINT32_MAX) {
            diag_error(link->worker, DIAG_ORDER(common->file->number, 0),
                       "%s: common symbol %s is 4 GiB or more", common->file->name, symbol->name);
            continue;
        }
        if (!symbol->atom) {
            symbol->kind = MACHO_DEFINED;
            symbol->file = common->file;
            symbol->atom = &section->atoms[section->atom_count++];
            atom_change_flags(symbol->atom, 0, ATOM_LIVE | ATOM_ROOT);
            macho_publish(link, link->worker, symbol, SYM_COMMON,
                          (entry->type & N_PEXT) || common->file->is_hidden, false);
            name_atom(link, symbol, &(Nlist){.description = entry->description & N_NO_DEAD_STRIP});
        }
        // With no alignment given, it is the size's, rounded up.
        uint64_t align_log2 = entry->description >> 8 & 15;
        if (!align_log2)
            align_log2 = min_u64((uint64_t)__builtin_ctzll(next_power_of_two(entry->value)), 15);
        symbol->atom->size = (uint32_t)max_u64(symbol->atom->size, entry->value);
        symbol->atom->align_log2 = (uint8_t)max_u64(symbol->atom->align_log2, align_log2);
    }
}

static void list_requested_symbols(MachoLink *link, MachoSymbolList *outside)
{
    VEC_EACH (number, &link->resolver->requested) {
        MachoSymbol *symbol = symbol_by_number(link, *number);
        if (claim_strength(symbol->claim) < STRENGTH_COMMON && atomic_set_bits(&symbol->flags, SYM_OUTSIDE))
            VEC_PUSH(link->arena, outside, symbol);
        if (symbol_flags(symbol) & SYM_REQUIRED)
            VEC_PUSH(link->arena, &link->required, symbol);
    }
    if (link->options->kind == DARWIN_EXECUTABLE)
        link->entry = macho_find_symbol(link, link->options->entry);
    if (link->options->init)
        link->initializer = macho_find_symbol(link, link->options->init);
}

bool macho_bind(MachoLink *link)
{
    Worker *worker = link->worker;
    link->internal = NEW(link->arena, MachoFile);
    *link->internal = (MachoFile){"<internal>", "<internal>", .number = link->inputs->by_number.count};
    Binder binder = {link, NEW_ARRAY(link->arena, WorkerSymbols, worker->runtime->worker_count)};
    parallel_for(worker, "split objects", link->files.count, bind_file, &binder);
    if (worker->runtime->error_count)
        return false;
    link->resolver->duplicates = macho_take_file_symbols(link, offsetof(ResolverWorker, duplicates));
    list_requested_symbols(link, &binder.outside->symbols);
    link->outside = macho_join_by_name(worker, binder.outside);
    define_commons(link);
    macho_define_outside_symbols(link);
    if (worker->runtime->error_count)
        return false;
    parallel_for(worker, "read relocations", link->files.count, finish_file, link);
    return true;
}
