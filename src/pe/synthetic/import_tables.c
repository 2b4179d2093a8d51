#include "pe/synthetic/import_tables.h"

#include "base/sort.h"
#include "pe/input/imports.h"
#include "pe/resolve/resolve.h"
#include "pe/resolve/symbols.h"
#include "pe/synthetic/internal.h"
#include "pe/synthetic/tables.h"

#include <strings.h>

#define DELAY_DESCRIPTOR_HAS_RVAS 1

typedef VEC(const PeImport *) ImportList;

// The sections for the DLLs that are loaded at once, or for those that are delayed.
typedef struct {
    PeBuilder *descriptors, *lookups, *slots, *names;
    PeSymbolId names_start;
} Tables;

static bool is_needed(const PeLink *link, PeSymbolId id, const PeFile *file, uint32_t index)
{
    const PeSymbol *symbol = pe_symbol(link, id);
    return symbol->kind == PE_SYMBOL_IMPORTED && (symbol->facts & PE_FACT_USED) &&
           pe_is_winner(symbol, file, index);
}

static int compare_imports(const void *a, const void *b, const void *context)
{
    (void)context;
    const PeImport *left = *(const PeImport *const *)a, *right = *(const PeImport *const *)b;
    return strcmp(left->symbol, right->symbol);
}

typedef VEC(ImportList) LibraryList;

static ImportList *library_named(Arena *arena, LibraryList *libraries, const char *name)
{
    for (uint32_t i = libraries->count; i--;)
        if (strcasecmp(libraries->items[i].items[0]->library, name) == 0)
            return &libraries->items[i];
    VEC_PUSH(arena, libraries, (ImportList){0});
    return VEC_LAST(libraries);
}

static void put_lookup(PeBuilder *table, const Tables *tables, const PeImport *import)
{
    unsigned word_size = table->link->target->word_size;
    if (import->name) {
        pe_put_rva(table, tables->names_start, tables->names->bytes.count);
        pe_put_number(table, 0, word_size - 4);
    } else {
        pe_put_number(table, (word_size == 8 ? 1ULL << 63 : 1ULL << 31) | import->ordinal_or_hint, word_size);
    }
}

// `stubs` and `loader` are for a delayed DLL.
static void put_entries(PeLink *link, const Tables *tables, const ImportList *imports, PeBuilder *stubs,
                        PeSymbolId loader)
{
    VEC_EACH (place, imports) {
        const PeImport *import = *place;
        pe_define(link, import->slot_symbol, tables->slots->section, tables->slots->bytes.count);
        put_lookup(tables->lookups, tables, import);
        if (stubs) {
            pe_put_address(tables->slots, pe_here(stubs), 0);
            pe_put_code(stubs, &link->target->delay_stub, import->slot_symbol, loader);
        } else {
            put_lookup(tables->slots, tables, import);
        }
        if (import->name) {
            pe_put_number(tables->names, import->ordinal_or_hint, 2);
            pe_put_text(tables->names, import->name);
        }
    }
    pe_put_number(tables->lookups, 0, link->target->word_size);
    pe_put_number(tables->slots, 0, link->target->word_size);
}

static void put_library_name(const Tables *tables, const ImportList *imports)
{
    pe_put_rva(tables->descriptors, tables->names_start, tables->names->bytes.count);
    pe_put_text(tables->names, imports->items[0]->library);
}

static void add_library(PeLink *link, Tables *tables, const ImportList *imports)
{
    if (!tables->descriptors) {
        *tables = (Tables){.descriptors = pe_new_builder(link, PE_GROUP_IMPORT_DESCRIPTORS, ".idata$2", 4)};
        tables->lookups = pe_new_builder(link, PE_GROUP_IMPORT_LOOKUPS, ".idata$4", link->target->word_size);
        tables->slots = pe_new_builder(link, PE_GROUP_IMPORT_ADDRESSES, ".idata$5", link->target->word_size);
        tables->names = pe_new_builder(link, PE_GROUP_IMPORT_NAMES, ".idata$6", 2);
        tables->names_start = pe_here(tables->names);
    }
    pe_put_rva(tables->descriptors, pe_here(tables->lookups), 0);
    pe_put_number(tables->descriptors, 0, 8); // it is not bound
    put_library_name(tables, imports);
    pe_put_rva(tables->descriptors, pe_here(tables->slots), 0);
    put_entries(link, tables, imports, NULL, 0);
}

static void describe_loader(PeLink *link, PeSymbolId loader)
{
    const PeTarget *target = link->target;
    PeBuilder *data = pe_new_builder(link, PE_GROUP_XDATA, ".xdata", 4);
    PeBuilder *entry = pe_new_builder(link, PE_GROUP_PDATA, ".pdata", 4);
    pe_put_rva(entry, loader, 0);
    if (target->machine == COFF_MACHINE_AMD64)
        pe_put_rva(entry, loader, target->delay_loader.size);
    pe_put_rva(entry, pe_here(data), 0);
    pe_put_bytes(data, target->delay_loader_unwind.data, target->delay_loader_unwind.size);
}

static void check_delay(PeLink *link, const ImportList *imports, PeSymbolId helper)
{
    const char *library = imports->items[0]->library;
    if (!pe_is_defined(link, helper))
        diag_error(link->worker, 0, "cannot delay %s: nothing defines %s\n>>> hint: link with -ldelayimp",
                   library, link->target->delay_helper);
    VEC_EACH (import, imports)
        if ((*import)->type != COFF_IMPORT_CODE)
            diag_error(link->worker, 0, "cannot delay %s: the variable %s is imported from it", library,
                       pe_shown_name(link, link->arena, (*import)->symbol));
}

static void add_delayed_library(PeLink *link, Tables *tables, const ImportList *imports)
{
    const PeTarget *target = link->target;
    PeSymbolId helper = pe_find(link, pe_decorate(link, target->delay_helper));
    check_delay(link, imports, helper);
    if (!tables->descriptors) {
        *tables = (Tables){.descriptors = pe_new_builder(link, PE_GROUP_RDATA, ".rdata", 4)};
        tables->lookups = pe_new_builder(link, PE_GROUP_RDATA, ".rdata", target->word_size);
        tables->slots = pe_new_builder(link, PE_GROUP_DATA, ".data", target->word_size);
        tables->names = pe_new_builder(link, PE_GROUP_RDATA, ".rdata", 2);
        tables->names_start = pe_here(tables->names);
    }
    PeBuilder *code = pe_new_builder(link, PE_GROUP_TEXT_APART, ".text", 16);
    PeSymbolId loader = pe_here(code);
    pe_put_code(code, &target->delay_loader, pe_here(tables->descriptors), helper);
    if (target->unwind_entry_size)
        describe_loader(link, loader);

    pe_put_number(tables->descriptors, DELAY_DESCRIPTOR_HAS_RVAS, 4);
    put_library_name(tables, imports);
    pe_put_rva(tables->descriptors, pe_here(tables->slots), 0); // the DLL's handle
    pe_put_number(tables->slots, 0, target->word_size);
    pe_put_rva(tables->descriptors, pe_here(tables->slots), 0);
    pe_put_rva(tables->descriptors, pe_here(tables->lookups), 0);
    pe_put_bytes(tables->descriptors, &(PeDelayDescriptor){0},
                 sizeof(PeDelayDescriptor) - offsetof(PeDelayDescriptor, bound_addresses));
    put_entries(link, tables, imports, code, loader);
}

static void define_plain_names(PeLink *link, const ImportList *imports)
{
    PeBuilder *thunks = imports->count ? pe_new_builder(link, PE_GROUP_TEXT_APART, ".text", 8) : NULL;
    VEC_EACH (place, imports) {
        const PeImport *import = *place;
        if (import->type == COFF_IMPORT_CONSTANT) {
            const PeSymbol *slot = pe_symbol(link, import->slot_symbol);
            pe_define(link, import->plain_symbol, slot->section, slot->value);
        } else {
            pe_define(link, import->plain_symbol, thunks->section, thunks->bytes.count);
            pe_symbol(link, import->plain_symbol)->is_code = true;
            pe_put_code(thunks, &link->target->import_thunk, import->slot_symbol, 0);
        }
    }
}

void pe_make_import_tables(PeLink *link)
{
    // DLLs are initialised in the order of the table, so that follows the command line.
    LibraryList libraries = {0};
    ImportList plain = {0};
    bool has_descriptors = false;
    VEC_EACH (place, &link->files) {
        const PeFile *file = *place;
        for (uint32_t i = 0; i < file->imports.count; i++) {
            const PeImport *import = &file->imports.items[i];
            ImportList *library = is_needed(link, import->slot_symbol, file, 2 * i)
                                      ? library_named(link->arena, &libraries, import->library)
                                      : NULL;
            if (library)
                VEC_PUSH(link->arena, library, import);
            if (is_needed(link, import->plain_symbol, file, 2 * i + 1))
                VEC_PUSH(link->arena, &plain, import);
        }
        for (uint32_t i = 0; file->has_import_descriptor && i < file->kept.count; i++)
            has_descriptors |=
                file->kept.items[i]->group == PE_GROUP_IMPORT_DESCRIPTORS && pe_is_live(file->kept.items[i]);
    }
    Tables at_once = {0}, delayed = {0};
    VEC_EACH (imports, &libraries) {
        sort_stable(link->arena, imports->items, imports->count, sizeof *imports->items, compare_imports,
                    NULL);
        if (pe_is_delayed(link, imports->items[0]->library))
            add_delayed_library(link, &delayed, imports);
        else
            add_library(link, &at_once, imports);
    }
    if (has_descriptors || at_once.descriptors)
        pe_new_table(link, PE_GROUP_IMPORT_DESCRIPTORS_END, ".idata$3", 4, sizeof(PeImportDescriptor));
    if (delayed.descriptors) {
        pe_put_bytes(delayed.descriptors, &(PeDelayDescriptor){0}, sizeof(PeDelayDescriptor));
        link->tables->delay_descriptors = delayed.descriptors->section;
    }
    define_plain_names(link, &plain);
    pe_settle_import_aliases(link);
}
