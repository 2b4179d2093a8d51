#include "diagnose/locate.h"

#include "base/bisect.h"
#include "base/sort.h"
#include "dwarf/variables.h"

typedef struct {
    SymbolExtents symbols; // by rising address
    const DwarfData *dwarf;
    DwarfLineList lines, variables;
    bool has_symbols, has_dwarf, has_lines, has_variables;
} FileTables;

struct Locator {
    Explainer explainer;
    Arena *arena;
    FileTables **files;
};

Locator *locator_new(const Explainer *explainer)
{
    Arena *arena = &explainer->worker->arena;
    Locator *locator = NEW(arena, Locator);
    *locator = (Locator){*explainer, arena, NEW_ARRAY(arena, FileTables *, explainer->file_count)};
    return locator;
}

static FileTables *tables_of(Locator *locator, uint32_t file)
{
    if (!locator->files[file])
        locator->files[file] = NEW(locator->arena, FileTables);
    return locator->files[file];
}

static int compare_extents(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const SymbolExtent *)a)->address, ((const SymbolExtent *)b)->address);
}

static const SymbolExtent *find_extent(Locator *locator, const Spot *spot)
{
    FileTables *tables = tables_of(locator, spot->file);
    SymbolExtents *symbols = &tables->symbols;
    if (!tables->has_symbols) {
        locator->explainer.list_symbols(locator->explainer.link, spot->file, symbols);
        sort_stable(locator->arena, symbols->items, symbols->count, sizeof(SymbolExtent), compare_extents,
                    NULL);
    }
    tables->has_symbols = true;
    uint32_t index = 0;
    BISECT(index, symbols->count, symbols->items[index].address <= spot->address);
    const SymbolExtent *extent = index ? &symbols->items[index - 1] : NULL;
    return extent && spot->address - extent->address < extent->size ? extent : NULL;
}

const char *locate_symbol(Locator *locator, const Spot *spot)
{
    const SymbolExtent *extent = spot->symbol ? NULL : find_extent(locator, spot);
    return extent ? extent->name : spot->symbol;
}

static void read_units(Arena *arena, const DwarfData *dwarf, bool wants_code, DwarfLineList *rows)
{
    // Each unit has a line table of its own. In damaged data they could all name one, to be read endlessly.
    uint64_t table_bytes = 0;
    DwarfUnit unit;
    for (uint64_t offset = 0;
         offset < dwarf->sections[DWARF_INFO].size && table_bytes <= dwarf->sections[DWARF_LINE].size &&
         dwarf_read_unit(dwarf, offset, &unit);
         offset = unit.end) {
        if (unit.type == DW_UT_type)
            continue;
        TextList files = {0};
        table_bytes += dwarf_read_lines(arena, &unit, &files, wants_code ? rows : NULL);
        if (!wants_code)
            dwarf_read_variables(arena, &unit, &files, rows);
    }
    dwarf_sort_lines(arena, rows);
}

SourcePosition locate_source(Locator *locator, const Spot *spot, bool is_definition)
{
    if (!spot->has_source)
        return (SourcePosition){0};
    FileTables *tables = tables_of(locator, spot->file);
    if (!tables->has_dwarf)
        tables->dwarf = locator->explainer.read_dwarf(locator->explainer.link, spot->file);
    tables->has_dwarf = true;
    bool *is_read = spot->is_code ? &tables->has_lines : &tables->has_variables;
    DwarfLineList *rows = spot->is_code ? &tables->lines : &tables->variables;
    if (!*is_read && tables->dwarf)
        read_units(locator->arena, tables->dwarf, spot->is_code, rows);
    *is_read = true;
    const SymbolExtent *variable = spot->is_code ? NULL : find_extent(locator, spot);
    return dwarf_find_line(rows, variable ? variable->address : spot->address, is_definition);
}
