// The symbol table: locals and the debug map, file by file, and then exports and imports, by name. A file's
// names lie together in the string table, whichever of these they are for.
#include "base/diag.h"
#include "base/pool.h"
#include "macho/name_sort.h"
#include "macho/report/debug_map.h"
#include "macho/resolve/resolve.h"
#include "macho/synthetic/synthetic.h"
#include "macho/write/image.h"

// By custom the string table starts with a space, so that offset 1 is an empty name.
#define FIRST_NAME 2
#define NO_NAME 1
#define LOOK_AHEAD 8

typedef struct {
    MachoSymbol *symbol;
    uint32_t name; // from the start of its part's names
} Entry;

// What one file, or the linker, adds.
typedef struct {
    const MachoFile *file;
    VEC(Entry) entries;
    uint32_t *stab_names; // like Entry.name, plus 1; 0 for none
    AddressList inner_functions;
    uint64_t names_size, first_name;
    uint32_t local_count, first_local, first_stab;
} Part;

struct SymbolTable {
    const MachoLink *link;
    Part *parts;
    WorkerSymbols *exports;
    Nlist *nlists;
    char *strings;
    uint64_t first_import_name;
};

static uint32_t add_name(Part *part, size_t size)
{
    part->names_size += size + 1;
    return (uint32_t)(part->names_size - size - 1);
}

// Returns whether the table shows the definition.
static bool list_symbol(const SymbolTable *table, Worker *worker, Part *part, MachoSymbol *symbol)
{
    uint32_t flags = symbol_flags(symbol);
    if ((flags & SYM_UNLISTED) || symbol->table_index || !symbol_is_kept(symbol))
        return false;
    if (symbol->value && symbol->atom && (symbol->atom->section->flags & S_ATTR_PURE_INSTRUCTIONS) &&
        symbol->value < symbol->atom->size)
        VEC_PUSH(&worker->arena, &part->inner_functions, macho_symbol_address(symbol));
    if (flags & SYM_EXPORTED)
        VEC_PUSH(&worker->arena, &table->exports[worker->index].symbols, symbol);
    else if (macho_shows_local(table->link->options, symbol))
        part->local_count++;
    else
        return false;
    symbol->table_index = UINT32_MAX; // a damaged object may define it twice
    VEC_PUSH(&worker->arena, &part->entries, (Entry){symbol, add_name(part, symbol->name_size)});
    return true;
}

static const char *name_of_stab(const MachoFile *file, const Stab *stab)
{
    return stab->symbol ? file->symbols[stab->symbol - 1]->name : stab->name;
}

// `names` is by nlist, or null for the linker's own.
static void name_stabs(Arena *arena, Part *part, const uint32_t *names)
{
    const MachoFile *file = part->file;
    part->stab_names = NEW_ARRAY(arena, uint32_t, file->stabs.count);
    for (uint32_t i = 0; i < file->stabs.count; i++) {
        const Stab *stab = &file->stabs.items[i];
        const char *name = name_of_stab(file, stab);
        if (names && stab->symbol && names[stab->symbol - 1])
            part->stab_names[i] = names[stab->symbol - 1];
        else if (name && *name)
            part->stab_names[i] = add_name(part, strlen(name)) + 1;
    }
}

static void count_file(void *context, Worker *worker, uint32_t index)
{
    const SymbolTable *table = context;
    Part *part = &table->parts[index];
    MachoFile *file = table->link->files.items[index];
    part->file = file;
    macho_make_debug_map(table->link, worker, file);
    uint32_t *names = file->stabs.count ? NEW_ARRAY(&worker->arena, uint32_t, file->symbol_count) : NULL;
    for (uint32_t i = 0; i < file->symbol_count; i++) {
        MachoSymbol *symbol = file->symbols[i];
        if (i + LOOK_AHEAD < file->symbol_count)
            __builtin_prefetch(file->symbols[i + LOOK_AHEAD]);
        if (symbol && symbol->file == file && list_symbol(table, worker, part, symbol) && names)
            names[i] = VEC_LAST(&part->entries)->name + 1;
    }
    if (names)
        name_stabs(&worker->arena, part, names);
}

static void count_internal(SymbolTable *table)
{
    const MachoLink *link = table->link;
    Part *part = &table->parts[link->files.count];
    part->file = link->internal;
    VEC_EACH (symbol, &link->internal_symbols)
        list_symbol(table, link->worker, part, *symbol);
    VEC_EACH (symbol, &link->passed_on)
        VEC_PUSH(link->arena, &table->exports->symbols, *symbol);
    VEC_EACH (path, &link->options->ast_paths)
        if (!link->options->strip_debug_map)
            VEC_PUSH(link->arena, &link->internal->stabs, (Stab){*path, .type = N_AST});
    name_stabs(link->arena, part, NULL);
}

// Returns the index after the last export's.
static uint32_t number_exports(MachoLink *link, uint32_t index)
{
    MachoImage *image = link->image;
    VEC_EACH (place, &image->exports) {
        MachoSymbol *symbol = *place;
        uint32_t flags = symbol_flags(symbol);
        symbol->table_index = index++;
        if (symbol->kind == MACHO_IMPORTED)
            continue;
        if (flags & SYM_WEAK)
            image->exports_weak_definitions = true;
        else if (flags & SYM_OVERRIDES_WEAK)
            VEC_PUSH(link->arena, &image->overriding, symbol->name);
    }
    return index;
}

SymbolTable *macho_size_symbol_table(MachoLink *link)
{
    MachoImage *image = link->image;
    uint32_t part_count = link->files.count + 1;
    SymbolTable *table = NEW(link->arena, SymbolTable);
    *table = (SymbolTable){link, NEW_ARRAY(link->arena, Part, part_count),
                           NEW_ARRAY(link->arena, WorkerSymbols, link->worker->runtime->worker_count)};
    parallel_for(link->worker, "count symbols", link->files.count, count_file, table);
    count_internal(table);
    image->exports = macho_join_by_name(link->worker, table->exports);
    uint64_t count = 0, names_size = FIRST_NAME;
    for (Part *part = table->parts; part < table->parts + part_count; part++) {
        part->first_local = (uint32_t)count;
        part->first_name = names_size;
        count += part->local_count;
        names_size += part->names_size;
        VEC_EACH (address, &part->inner_functions)
            VEC_PUSH(link->arena, &image->inner_functions, *address);
    }
    for (Part *part = table->parts; part < table->parts + part_count; part++) {
        part->first_stab = (uint32_t)count;
        count += part->file->stabs.count;
    }
    image->local_count = (uint32_t)count;
    count = number_exports(link, image->local_count);
    table->first_import_name = names_size;
    VEC_EACH (symbol, &link->passed_on)
        names_size += (*symbol)->name_size + symbol_behind(link, *symbol)->name_size + 2;
    VEC_EACH (symbol, &link->imports) {
        if ((*symbol)->kind == MACHO_IMPORTED) {
            (*symbol)->table_index = (uint32_t)count++;
            names_size += (*symbol)->name_size + 1;
        }
    }
    names_size = align_up(names_size, 8);
    if (names_size + count * sizeof(Nlist) > UINT32_MAX) {
        diag_error(link->worker, 0, "the symbol table would be 4 GiB or more");
        return NULL;
    }
    table->nlists = NEW_ARRAY(link->arena, Nlist, count);
    table->strings = NEW_ARRAY(link->arena, char, names_size);
    table->strings[0] = ' ';
    image->pieces[PIECE_SYMBOLS] = (Bytes){(const uint8_t *)table->nlists, count * sizeof(Nlist)};
    image->pieces[PIECE_STRINGS] = (Bytes){(const uint8_t *)table->strings, names_size};
    return table;
}

static Nlist describe_definition(const MachoLink *link, const MachoSymbol *symbol, uint32_t name)
{
    uint32_t flags = symbol_flags(symbol);
    Nlist entry = {name, N_ABS, .value = macho_symbol_address(symbol)};
    if (symbol->atom && (link->slides || symbol->atom != link->header)) {
        entry.type = N_SECT;
        entry.section = atom_final(symbol->atom)->section->output->number;
    }
    entry.type |= flags & SYM_EXPORTED ? N_EXT : flags & SYM_GLOBAL ? N_PEXT : 0;
    if (flags & SYM_EXPORTED)
        entry.description = (flags & SYM_WEAK ? N_WEAK_DEF : 0) |
                            (flags & SYM_DYNAMICALLY_REFERENCED ? REFERENCED_DYNAMICALLY : 0);
    return entry;
}

static uint16_t describe_import(const MachoLink *link, const MachoSymbol *symbol)
{
    int32_t ordinal = macho_import_ordinal(link, symbol);
    uint32_t flags = symbol_flags(symbol);
    uint32_t library = link->options->flat_namespace        ? 0
                       : ordinal == ORDINAL_FLAT_LOOKUP     ? DYNAMIC_LOOKUP_ORDINAL
                       : ordinal == ORDINAL_MAIN_EXECUTABLE ? EXECUTABLE_ORDINAL
                                                            : (uint32_t)ordinal;
    return (uint16_t)(library << 8 | (flags & SYM_WEAK_IMPORT ? N_WEAK_REF : 0) |
                      (flags & SYM_WEAK ? N_WEAK_DEF : 0));
}

static uint32_t put_name(const SymbolTable *table, uint64_t *next, const MachoSymbol *symbol)
{
    memcpy(table->strings + *next, symbol->name, symbol->name_size);
    *next += symbol->name_size + 1;
    return (uint32_t)(*next - symbol->name_size - 1);
}

// An import that is passed on has two entries, and `table_index` is that of the undefined one.
static void fill_imports(const SymbolTable *table)
{
    const MachoLink *link = table->link;
    const MachoImage *image = link->image;
    uint64_t next = table->first_import_name;
    for (uint32_t i = 0; link->passed_on.count && i < image->exports.count; i++) {
        MachoSymbol *symbol = image->exports.items[i];
        if (symbol->kind != MACHO_IMPORTED)
            continue;
        uint32_t name = put_name(table, &next, symbol);
        table->nlists[image->local_count + i] =
            (Nlist){name, N_INDR | N_EXT, .value = put_name(table, &next, symbol_behind(link, symbol))};
    }
    VEC_EACH (symbol, &link->imports)
        if ((*symbol)->kind == MACHO_IMPORTED)
            table->nlists[(*symbol)->table_index] = (Nlist){put_name(table, &next, *symbol), N_UNDF | N_EXT,
                                                            .description = describe_import(link, *symbol)};
}

static void fill_stabs(const SymbolTable *table, const Part *part, uint32_t shared_names_size)
{
    for (uint32_t i = 0; i < part->file->stabs.count; i++) {
        const Stab *stab = &part->file->stabs.items[i];
        uint32_t name = part->stab_names[i] ? (uint32_t)part->first_name + part->stab_names[i] - 1 : NO_NAME;
        if (part->stab_names[i] > shared_names_size)
            strcpy(table->strings + name, name_of_stab(part->file, stab));
        table->nlists[part->first_stab + i] =
            (Nlist){name, stab->type, stab->section, stab->description, stab->value};
    }
}

void macho_fill_symbols(const SymbolTable *table, uint32_t index)
{
    const Part *part = &table->parts[index];
    uint32_t next_local = part->first_local;
    uint64_t next_name = part->first_name;
    for (uint32_t i = 0; i < part->entries.count; i++) {
        const MachoSymbol *symbol = part->entries.items[i].symbol;
        if (i + LOOK_AHEAD < part->entries.count) {
            __builtin_prefetch(part->entries.items[i + LOOK_AHEAD].symbol);
            __builtin_prefetch(part->entries.items[i + LOOK_AHEAD / 2].symbol->name);
        }
        uint32_t place = symbol_flags(symbol) & SYM_EXPORTED ? symbol->table_index : next_local++;
        table->nlists[place] = describe_definition(table->link, symbol, put_name(table, &next_name, symbol));
    }
    fill_stabs(table, part, (uint32_t)(next_name - part->first_name));
    if (part->file == table->link->internal)
        fill_imports(table);
}

void macho_list_indirect_symbols(const MachoLink *link)
{
    IndexList indexes = {0};
    for (const IndirectSection *table = link->tables->sections; table < link->tables->sections + TABLE_COUNT;
         table++) {
        if (!table->section)
            continue;
        MachoOutput *output = table->section->output;
        output->first_indirect = indexes.count;
        output->stub_size = macho_is_code(output->flags) ? table->section->atoms->size : 0;
        VEC_EACH (symbol, &table->symbols)
            VEC_PUSH(link->arena, &indexes,
                     symbol_flags(*symbol) & SYM_BOUND
                         ? (*symbol)->table_index
                         : INDIRECT_SYMBOL_LOCAL | ((*symbol)->atom ? 0 : INDIRECT_SYMBOL_ABS));
    }
    link->image->pieces[PIECE_INDIRECT_SYMBOLS] =
        (Bytes){(const uint8_t *)indexes.items, indexes.count * sizeof(uint32_t)};
}
