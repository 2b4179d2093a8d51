// The COFF symbol table, which debuggers and profilers read: each file's functions and variables, and then
// the linker's own symbols.
#include "base/pool.h"
#include "pe/resolve/referent.h"
#include "pe/resolve/resolve.h"
#include "pe/resolve/symbols.h"
#include "pe/write/write.h"

#define RECORDS_PER_RUN 16384
// A section header has room for seven digits.
#define LAST_NAME_OFFSET 9999999

typedef struct PeListedSymbol {
    const char *name;
    uint32_t length, value;
    uint16_t section, type;
    uint8_t storage_class;
} PeListedSymbol;

typedef struct {
    const PeLink *link;
    PeSymbolRun *runs;
    const uint32_t *first_files; // by run, and then the count of files
} Lister;

// An address in no section, such as the image's base, is listed as absolute if it fits.
static void list(const PeLink *link, Arena *arena, PeSymbolRun *run, PeListedSymbol symbol,
                 const PeSection *section, uint64_t value)
{
    symbol.section = (uint16_t)COFF_ABSOLUTE;
    if (section && section->output) {
        symbol.section = section->output;
        value += section->rva - link->outputs.items[section->output - 1].rva;
    } else if (section) {
        value += link->image.base + section->rva;
    }
    if (value > UINT32_MAX)
        return;
    symbol.value = (uint32_t)value;
    run->strings_size += symbol.length > COFF_NAME_SIZE ? symbol.length + 1 : 0;
    VEC_PUSH(arena, &run->symbols, symbol);
}

static void list_global(const PeLink *link, Arena *arena, PeSymbolRun *run, const PeSymbol *symbol)
{
    if (symbol->kind == PE_SYMBOL_ABSOLUTE ? !(RELAXED(symbol->facts) & PE_FACT_NULL)
                                           : pe_is_placed(symbol->section))
        list(link, arena, run,
             (PeListedSymbol){symbol->name, symbol->length, .type = symbol->is_code ? COFF_TYPE_FUNCTION : 0,
                              COFF_CLASS_EXTERNAL},
             symbol->section, symbol->value);
}

static void list_file(const PeLink *link, Arena *arena, PeSymbolRun *run, const PeFile *file)
{
    bool lists_locals = link->options->discard != DISCARD_ALL;
    PeRecord record;
    for (uint32_t i = 0; i < file->symbol_count; i += 1U + record.aux_count) {
        record = pe_record(file, i);
        const PeSection *section = record.section > 0 ? file->sections[record.section] : NULL;
        if (file->globals[i]) {
            // Most are references, or copies that lost.
            bool may_define =
                record.section > 0 ? section != NULL : record.section || record.value || record.aux_count;
            if (may_define && pe_is_winner(pe_symbol(link, file->globals[i]), file, i))
                list_global(link, arena, run, pe_symbol(link, file->globals[i]));
        } else if (lists_locals && (record.type || !record.aux_count) &&
                   record.storage_class == COFF_CLASS_STATIC && pe_is_placed(section)) {
            const char *name = pe_record_name(arena, file, i);
            if (name[0] && name[0] != '.')
                list(link, arena, run,
                     (PeListedSymbol){name, (uint32_t)strlen(name), .type = record.type, COFF_CLASS_STATIC},
                     section, record.value);
        }
    }
}

static void list_run(void *context, Worker *worker, uint32_t index)
{
    const Lister *lister = context;
    const PeLink *link = lister->link;
    PeSymbolRun run = {0};
    for (uint32_t i = lister->first_files[index]; i < lister->first_files[index + 1]; i++) {
        const PeFile *file = link->files.items[i];
        if (file->kind == PE_FILE_OBJECT)
            list_file(link, &worker->arena, &run, file);
        else if (file == link->internal)
            VEC_EACH (id, &link->resolver->own_symbols)
                list_global(link, &worker->arena, &run, pe_symbol(link, *id));
    }
    lister->runs[index] = run;
}

static void list_symbols(PeLink *link, PeSymbolTable *table)
{
    IndexList first_files = {0};
    uint64_t records = RECORDS_PER_RUN;
    for (uint32_t i = 0; i < link->files.count; i++) {
        if (records >= RECORDS_PER_RUN) {
            VEC_PUSH(link->arena, &first_files, i);
            records = 0;
        }
        records += link->files.items[i]->symbol_count;
    }
    table->run_count = first_files.count;
    table->runs = NEW_ARRAY(link->arena, PeSymbolRun, table->run_count);
    VEC_PUSH(link->arena, &first_files, link->files.count);
    parallel_for(link->worker, "list symbols", table->run_count, list_run,
                 &(Lister){link, table->runs, first_files.items});
}

// The format cuts an image's names to eight bytes, but a debugger needs those of DWARF's sections whole.
static void list_section_names(PeLink *link, PeSymbolTable *table)
{
    Choice choice = link->options->pe.long_section_names;
    bool are_long = choice ? choice == CHOICE_YES : link->outputs.count && VEC_LAST(&link->outputs)->is_debug;
    table->name_offsets = NEW_ARRAY(link->arena, uint32_t, link->outputs.count);
    text_append(link->arena, &table->first_strings, "\0\0\0", 4);
    for (uint32_t i = 0;
         are_long && i < link->outputs.count && table->first_strings.count <= LAST_NAME_OFFSET; i++) {
        const char *name = link->outputs.items[i].name;
        if (strlen(name) > COFF_NAME_SIZE) {
            table->name_offsets[i] = table->first_strings.count;
            text_append(link->arena, &table->first_strings, name, strlen(name) + 1);
        }
    }
}

uint64_t pe_plan_symbol_table(PeLink *link, PeSymbolTable *table)
{
    uint64_t end = link->image.sections_end;
    list_section_names(link, table);
    if (link->options->strip != STRIP_ALL)
        list_symbols(link, table);
    else if (table->first_strings.count == 4)
        return end;
    table->offset = (uint32_t)end;
    for (PeSymbolRun *run = table->runs; run && run < table->runs + table->run_count; run++) {
        run->symbols_offset = end;
        table->count += run->symbols.count;
        end += run->symbols.count * sizeof(CoffSymbol);
    }
    end += table->first_strings.count;
    for (uint32_t i = 0; i < table->run_count; i++) {
        table->runs[i].strings_offset = end;
        end += table->runs[i].strings_size;
    }
    table->strings_size = (uint32_t)(end - pe_strings_offset(table));
    store_le32(table->first_strings.items, table->strings_size);
    return end;
}

void pe_write_symbols(const PeSymbolTable *table, const PeSymbolRun *run, uint8_t *symbols, uint8_t *strings)
{
    CoffSymbol *record = (CoffSymbol *)symbols;
    uint64_t first = run->strings_offset - pe_strings_offset(table), used = 0;
    VEC_EACH (symbol, &run->symbols) {
        *record = (CoffSymbol){"", symbol->value, symbol->section, symbol->type, symbol->storage_class};
        if (symbol->length > COFF_NAME_SIZE) {
            store_le32(record->name + 4, first + used);
            memcpy(strings + used, symbol->name, symbol->length + 1ULL);
            used += symbol->length + 1ULL;
        } else {
            memcpy(record->name, symbol->name, symbol->length);
        }
        record++;
    }
}
