// Loading files. Every object on the command line comes first. A name that none defines is then taken from
// the first library that has it, wherever the reference was; each round loads, in parallel, the members that
// the round before asked for.
#include "macho/resolve/resolve.h"

#include "base/diag.h"
#include "base/pool.h"
#include "base/sort.h"
#include "macho/input/members.h"
#include "macho/input/object.h"
#include "macho/lto/lto.h"
#include "macho/resolve/resolver.h"
#include "passes/archive_index.h"

// A guess at how many bytes of an object bring one new name.
#define BYTES_PER_NAME 1024

typedef struct {
    MachoLink *link;
    MachoFile **files;
    uint32_t first_input;
} Round;

static void want_file(MachoLink *link, Worker *worker, MachoFile *file)
{
    if (!RELAXED(file->is_wanted) && !atomic_exchange(&file->is_wanted, true))
        VEC_PUSH(&worker->arena, &link->resolver->workers[worker->index].wanted, file);
}

// Among weak definitions a visible one beats a hidden one, which beats one that may be hidden. Then the most
// aligned wins.
static uint64_t claim_of(const MachoFile *file, const Nlist *entry)
{
    if (nlist_is_common(entry))
        return make_claim(STRENGTH_COMMON, 0, file->number);
    if (!(entry->description & N_WEAK_DEF) || !nlist_is(entry, N_SECT))
        return make_claim(STRENGTH_STRONG, 0, file->number);
    const MachoSection *section = &file->sections[entry->section - 1];
    uint32_t visibility = (entry->type & N_PEXT) || file->is_hidden ? 1
                          : entry->description & N_WEAK_REF         ? 0
                                                                    : 2;
    uint32_t align_log2 = (uint32_t)__builtin_ctzll((entry->value - section->address) |
                                                    (uint64_t)1 << (section->align_log2 & 31));
    return make_claim(STRENGTH_WEAK, visibility << 8 | align_log2, file->number);
}

static void note_symbol(MachoLink *link, Worker *worker, MachoFile *file, uint32_t index, uint32_t number)
{
    const Nlist *entry = &file->nlists[index];
    MachoSymbol *symbol = symbol_by_number(link, number);
    file->symbol_numbers[index] = number;
    uint32_t reference = SYM_GLOBAL | SYM_REFERENCED | (entry->description & N_WEAK_REF ? 0 : SYM_STRONG_REF);
    if (!nlist_is(entry, N_UNDF) || entry->value)
        atomic_raise_u64(&symbol->claim, claim_of(file, entry));
    else if (atomic_set_bits(&symbol->flags, reference) && starts_with(symbol->name, SELECTOR_STUB_PREFIX))
        link->resolver->calls_selector_stubs = true;
    if (nlist_is(entry, N_INDR))
        VEC_PUSH(&worker->arena, &link->resolver->workers[worker->index].indirect, (FileSymbol){file, index});
}

static bool load_file(void *context, Worker *worker, uint32_t index)
{
    const Round *round = context;
    MachoLink *link = round->link;
    MachoFile *file = round->files[index];
    if (!file->is_loaded && !(is_bitcode(file->bytes) ? macho_read_bitcode(link, worker, file)
                                                      : macho_read_object(link, worker, file)))
        return true;
    file->is_loaded = true;
    if (!interner_reserve(&link->names, file->symbol_count))
        return false;
    file->symbol_numbers = NEW_ARRAY(&worker->arena, uint32_t, file->symbol_count);
    uint32_t added = 0;
    for (uint32_t next = 0; next < file->symbol_count;) {
        InternKey keys[INTERN_BATCH];
        uint32_t indexes[INTERN_BATCH], numbers[INTERN_BATCH], count = 0;
        for (; next < file->symbol_count && count < INTERN_BATCH; next++) {
            if (!nlist_is_global(&file->nlists[next]))
                continue;
            const char *name = nlist_name(file, &file->nlists[next]);
            keys[count] = interner_key(&link->names, name, (uint32_t)strlen(name), 0);
            indexes[count++] = next;
        }
        added += interner_add(&link->names, worker, keys, count, numbers);
        for (uint32_t i = 0; i < count; i++)
            note_symbol(link, worker, file, indexes[i], numbers[i]);
    }
    interner_release(&link->names, file->symbol_count - added);
    return true;
}

static bool loads_whole(const MachoLink *link, const MachoInput *input)
{
    return input->kind == MACHO_INPUT_OBJECT || (input->flags & DARWIN_FORCE_LOAD) || link->options->all_load;
}

static uint64_t names_offered(const MachoLink *link, const MachoInput *input)
{
    if (input->dylib)
        return link->options->kind == DARWIN_OBJECT ? 0 : input->dylib->exports.count;
    return input->kind == MACHO_INPUT_ARCHIVE && !loads_whole(link, input) ? macho_index_cursor(input).count
                                                                           : 0;
}

static uint32_t offer_archive(MachoLink *link, Worker *worker, const MachoInput *input)
{
    IndexCursor cursor = macho_index_cursor(input);
    uint32_t added = 0;
    for (uint32_t count = INTERN_BATCH; count == INTERN_BATCH;) {
        InternKey keys[INTERN_BATCH];
        uint32_t members[INTERN_BATCH], numbers[INTERN_BATCH];
        Bytes name;
        for (count = 0; count < INTERN_BATCH && macho_index_next(&cursor, &name); count++) {
            keys[count] = interner_key(&link->names, name.data, (uint32_t)name.size, 0);
            members[count] = input->first_number + cursor.member;
        }
        added += interner_add(&link->names, worker, keys, count, numbers);
        for (uint32_t i = 0; i < count; i++)
            atomic_raise_u32(&symbol_by_number(link, numbers[i])->provider, ~members[i]);
    }
    if (cursor.is_damaged)
        diag_error(worker, DIAG_ORDER(input->first_number, 0),
                   "%s: damaged archive: its index names no member", input->file.path);
    return added;
}

static uint32_t offer_dylib(MachoLink *link, Worker *worker, const Dylib *dylib, uint32_t place)
{
    uint32_t added = 0;
    for (uint32_t first = 0; first < dylib->exports.count; first += INTERN_BATCH) {
        const DylibExport *exports = dylib->exports.items + first;
        InternKey keys[INTERN_BATCH];
        uint32_t numbers[INTERN_BATCH], count = (uint32_t)min_u64(INTERN_BATCH, dylib->exports.count - first);
        for (uint32_t i = 0; i < count; i++)
            keys[i] = interner_key(&link->names, exports[i].name, exports[i].size, 0);
        added += interner_add(&link->names, worker, keys, count, numbers);
        for (uint32_t i = 0; i < count; i++) {
            MachoSymbol *symbol = symbol_by_number(link, numbers[i]);
            Strength strength = exports[i].provider != dylib->first ? STRENGTH_INDIRECT_DYLIB
                                : exports[i].is_weak_definition     ? STRENGTH_WEAK_DYLIB
                                                                    : STRENGTH_DYLIB;
            atomic_raise_u64(&symbol->claim, make_claim(strength, ~place & PLACE_MASK, first + i));
            if (exports[i].is_weak_definition)
                atomic_set_bits(&symbol->flags, SYM_OVERRIDES_WEAK);
        }
    }
    return added;
}

static bool has_objc(MachoLink *link, Worker *worker, MachoFile *file)
{
    return is_bitcode(file->bytes) ? macho_peek_bitcode_objc(link, worker, file)
                                   : macho_peek_objc(file->bytes);
}

static bool offer_input(void *context, Worker *worker, uint32_t index)
{
    const Round *round = context;
    MachoLink *link = round->link;
    const MachoInput *input = link->inputs->list.items[round->first_input + index];
    uint64_t count = names_offered(link, input);
    if (count && !interner_reserve(&link->names, count))
        return false;
    if (count)
        interner_release(&link->names, count - (input->dylib ? offer_dylib(link, worker, input->dylib,
                                                                           round->first_input + index)
                                                             : offer_archive(link, worker, input)));
    bool is_whole = loads_whole(link, input);
    if (input->file_count && !is_whole && !macho_has_index(input))
        diag_error(worker, DIAG_ORDER(input->first_number, 0),
                   "%s: the archive has no index\n>>> hint: run ranlib on it", input->file.path);
    bool loads_objc = link->options->load_objc && !(input->flags & DARWIN_AUTOLINKED);
    for (uint32_t i = 0; i < input->file_count; i++)
        if (is_whole || (loads_objc && has_objc(link, worker, &input->files[i])))
            want_file(link, worker, &input->files[i]);
    return true;
}

static void offer_new_inputs(MachoLink *link)
{
    Round round = {link, .first_input = link->resolver->offered_inputs};
    uint32_t count = link->inputs->list.count;
    uint64_t names = 0;
    for (uint32_t i = round.first_input; i < count; i++) {
        const MachoInput *input = link->inputs->list.items[i];
        names +=
            loads_whole(link, input) ? input->file.bytes.size / BYTES_PER_NAME : names_offered(link, input);
    }
    interner_make_room(link->worker, &link->names, names);
    interner_run(link->worker, &link->names, "index libraries", count - round.first_input, offer_input,
                 &round);
    link->resolver->offered_inputs = count;
}

// A common symbol gives way to real data in an archive. No claim changes during a search, so the first to
// ask answers for all the common symbols that the member lists.
static bool replaces_common(MachoLink *link, Worker *worker, MachoFile *member)
{
    uint32_t search = link->inputs->search_count;
    if (RELAXED(member->is_wanted) || atomic_exchange(&member->last_search, search) == search)
        return false;
    TextList names = is_bitcode(member->bytes) ? macho_peek_bitcode_data_names(link, worker, member)
                                               : macho_peek_data_names(&worker->arena, member->bytes);
    VEC_EACH (name, &names) {
        const MachoSymbol *symbol = macho_find_symbol(link, *name);
        if (symbol && claim_strength(RELAXED(symbol->claim)) == STRENGTH_COMMON &&
            RELAXED(symbol->provider) == ~member->number)
            return true;
    }
    return false;
}

static void search_libraries(MachoLink *link, Worker *worker, const MachoSymbol *symbol)
{
    uint64_t claim = RELAXED(symbol->claim);
    uint32_t provider = RELAXED(symbol->provider);
    Strength strength = claim_strength(claim);
    if (!provider || strength > STRENGTH_COMMON)
        return;
    MachoFile *member = link->inputs->by_number.items[~provider];
    if (strength == STRENGTH_COMMON
            ? replaces_common(link, worker, member)
            : strength != STRENGTH_DYLIB || claiming_dylib(link, claim)->first_number > ~provider)
        want_file(link, worker, member);
}

static void search_for_file(void *context, Worker *worker, uint32_t index)
{
    const Round *round = context;
    const MachoFile *file = round->files[index];
    for (uint32_t i = 0; file->is_loaded && i < file->symbol_count; i++)
        if (nlist_is(&file->nlists[i], N_UNDF))
            search_libraries(round->link, worker, symbol_by_number(round->link, file->symbol_numbers[i]));
}

// Refers to a name on behalf of an option or of the linker.
static uint32_t request(MachoLink *link, const char *name, uint32_t flags)
{
    interner_make_room(link->worker, &link->names, 1);
    interner_reserve(&link->names, 1);
    InternKey key = interner_key(&link->names, name, (uint32_t)strlen(name), 0);
    uint32_t number;
    interner_add(&link->names, link->worker, &key, 1, &number);
    symbol_by_number(link, number)->flags |= SYM_GLOBAL | SYM_REFERENCED | flags;
    VEC_PUSH(link->arena, &link->resolver->requested, number);
    return number;
}

static void request_named_symbols(MachoLink *link)
{
    const DarwinOptions *options = link->options;
    const uint32_t required = SYM_REQUIRED | SYM_STRONG_REF;
    if (options->kind == DARWIN_EXECUTABLE)
        request(link, options->entry, required);
    if (options->init)
        request(link, options->init, required);
    VEC_EACH (name, &options->required)
        request(link, *name, required);
    VEC_EACH (name, &options->exported.names)
        request(link, *name, required);
    VEC_EACH (named, &options->aliases) {
        Alias alias = {request(link, named->alias, 0), request(link, named->target, required)};
        symbol_by_number(link, alias.alias)->claim = make_claim(STRENGTH_ALIAS, 0, 0);
        VEC_PUSH(link->arena, &link->resolver->aliases, alias);
    }
    if (options->kind == DARWIN_OBJECT)
        return;
    if (options->kind == DARWIN_EXECUTABLE)
        request(link, "__mh_execute_header", 0);
    if (!link->uses_chained_fixups)
        request(link, "dyld_stub_binder", SYM_STRONG_REF);
}

static int compare_file_symbols(const void *a, const void *b, const void *context)
{
    (void)context;
    const FileSymbol *first = a, *second = b;
    return compare_u64(DIAG_ORDER(first->file->number, first->index),
                       DIAG_ORDER(second->file->number, second->index));
}

FileSymbolList macho_take_file_symbols(MachoLink *link, size_t offset)
{
    FileSymbolList all = {0};
    for (uint32_t i = 0; i < link->worker->runtime->worker_count; i++) {
        FileSymbolList *list = (FileSymbolList *)((char *)&link->resolver->workers[i] + offset);
        VEC_EACH (item, list)
            VEC_PUSH(link->arena, &all, *item);
        list->count = 0;
    }
    sort_stable(link->arena, all.items, all.count, sizeof *all.items, compare_file_symbols, NULL);
    return all;
}

// An N_INDR symbol's value is the name that it stands for.
static void request_indirect_targets(MachoLink *link)
{
    FileSymbolList indirect = macho_take_file_symbols(link, offsetof(ResolverWorker, indirect));
    VEC_EACH (item, &indirect) {
        const Nlist *entry = &item->file->nlists[item->index];
        Alias alias = {item->file->symbol_numbers[item->index],
                       request(link, item->file->strings + entry->value, SYM_REQUIRED | SYM_STRONG_REF),
                       (entry->type & N_PEXT) || item->file->is_hidden};
        VEC_PUSH(link->arena, &link->resolver->aliases, alias);
    }
}

static int compare_files(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64((*(MachoFile *const *)a)->number, (*(MachoFile *const *)b)->number);
}

// Appends the files that have been asked for to the link's, and returns whether there were any.
static bool load_wanted_files(MachoLink *link)
{
    uint32_t first = link->files.count;
    for (uint32_t i = 0; i < link->worker->runtime->worker_count; i++) {
        VEC_EACH (file, &link->resolver->workers[i].wanted)
            VEC_PUSH(link->arena, &link->files, *file);
        link->resolver->workers[i].wanted.count = 0;
    }
    uint32_t count = link->files.count - first;
    if (!count)
        return false;
    Round round = {link, link->files.items + first};
    sort_stable(link->arena, (void *)round.files, count, sizeof(MachoFile *), compare_files, NULL);
    interner_run(link->worker, &link->names, "load objects", count, load_file, &round);
    request_indirect_targets(link);
    if (atomic_exchange(&link->resolver->calls_selector_stubs, false))
        request(link, "_objc_msgSend", SYM_STRONG_REF);
    return true;
}

static void search_from(MachoLink *link, uint32_t first_file)
{
    link->inputs->search_count++;
    if (first_file < link->files.count)
        parallel_for(link->worker, "search libraries", link->files.count - first_file, search_for_file,
                     &(Round){link, link->files.items + first_file});
    VEC_EACH (number, &link->resolver->requested)
        search_libraries(link, link->worker, symbol_by_number(link, *number));
}

// The libraries that the files from `first` on ask for, each once.
static DarwinInputList read_linker_options(MachoLink *link, uint32_t first, NameMap *seen)
{
    DarwinInputList named = {0};
    TextBuffer key = {0};
    for (uint32_t i = first; i < link->files.count; i++) {
        const MachoFile *file = link->files.items[i];
        VEC_EACH (words, &file->linker_options) {
            key.count = 0;
            VEC_EACH (word, words)
                text_append(link->arena, &key, *word, strlen(*word) + 1);
            if (!key.count || name_map_get(seen, key.items, key.count))
                continue;
            *name_map_at(link->arena, seen, arena_text(link->arena, key.items, key.count), key.count) = seen;
            darwin_parse_linker_option(link->worker, file->name, DIAG_ORDER(file->number, 0), words, &named);
        }
    }
    return named;
}

static void list_loaded_files(MachoLink *link)
{
    link->files.count = 0;
    VEC_EACH (file, &link->inputs->by_number)
        if (*file && (*file)->is_loaded)
            VEC_PUSH(link->arena, &link->files, *file);
}

bool macho_resolve(MachoLink *link)
{
    Runtime *runtime = link->worker->runtime;
    link->resolver = NEW(link->arena, MachoResolver);
    link->resolver->workers = NEW_ARRAY(link->arena, ResolverWorker, runtime->worker_count);
    interner_init(link->worker, &link->names, sizeof(MachoSymbol));
    // After LTO, the files of the first time stay in the link.
    VEC_EACH (file, &link->files)
        VEC_PUSH(link->arena, &link->resolver->workers->wanted, *file);
    link->files.count = 0;
    request_named_symbols(link);
    bool follows_options = !link->options->ignore_auto_link && link->options->kind != DARWIN_OBJECT;
    NameMap seen_options = {0};
    for (uint32_t options_read = 0; link->resolver->offered_inputs < link->inputs->list.count;) {
        offer_new_inputs(link);
        load_wanted_files(link);
        uint32_t searched = 0;
        do {
            search_from(link, searched);
            searched = link->files.count;
        } while (!runtime->error_count && load_wanted_files(link));
        if (runtime->error_count || !follows_options)
            break;
        DarwinInputList named = read_linker_options(link, options_read, &seen_options);
        options_read = link->files.count;
        if (named.count && !macho_add_inputs(link, &named))
            return false;
    }
    list_loaded_files(link);
    return true;
}
