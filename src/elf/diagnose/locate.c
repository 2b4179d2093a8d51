#include "elf/diagnose/locate.h"

#include "base/sort.h"
#include "dwarf/variables.h"
#include "elf/diagnose/object_dwarf.h"

typedef struct {
    uint64_t address; // see object_address()
    uint32_t index;
} Extent;

typedef struct {
    VEC(Extent) symbols; // by rising address
    const DwarfData *dwarf;
    DwarfLineList lines, variables;
    bool has_symbols, has_lines, has_variables;
} FileTables;

struct Locator {
    Link *link;
    FileTables **files; // by FileId
};

Locator *locator_new(Link *link)
{
    Locator *locator = NEW(link->arena, Locator);
    *locator = (Locator){link, NEW_ARRAY(link->arena, FileTables *, link->file_count)};
    return locator;
}

static FileTables *tables_of(Locator *locator, FileId id)
{
    if (!locator->files[id])
        locator->files[id] = NEW(locator->link->arena, FileTables);
    return locator->files[id];
}

static int compare_extents(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const Extent *)a)->address, ((const Extent *)b)->address);
}

static void index_symbols(const Link *link, const InputFile *file, FileTables *tables)
{
    for (uint32_t i = 1; i < file->symbol_count; i++) {
        const InputSection *section = file->symbols[i].size ? symbol_section(link, file, i) : NULL;
        if (section)
            VEC_PUSH(link->arena, &tables->symbols,
                     (Extent){object_address(file, section, file->symbols[i].value), i});
    }
    sort_stable(link->arena, tables->symbols.items, tables->symbols.count, sizeof(Extent), compare_extents,
                NULL);
    tables->has_symbols = true;
}

// Of several names for one place, the last in the symbol table is taken, which prefers a global.
static const Extent *find_extent(Locator *locator, const InputSection *section, uint64_t offset)
{
    const InputFile *file = locator->link->files[section->file];
    FileTables *tables = tables_of(locator, file->id);
    if (!tables->has_symbols)
        index_symbols(locator->link, file, tables);
    uint64_t address = object_address(file, section, offset);
    uint32_t low = 0;
    for (uint32_t high = tables->symbols.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (tables->symbols.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const Extent *extent = low ? &tables->symbols.items[low - 1] : NULL;
    return extent && address - extent->address < file->symbols[extent->index].size ? extent : NULL;
}

const char *locate_symbol(Locator *locator, const InputSection *section, uint64_t offset)
{
    const InputFile *file = locator->link->files[section->file];
    if (section->kind == SECTION_COMMON)
        return file_symbol_name(file, section->index);
    const Extent *extent = file->kind == FILE_OBJECT ? find_extent(locator, section, offset) : NULL;
    return extent ? file_symbol_name(file, extent->index) : NULL;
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

SourcePosition locate_source(Locator *locator, const InputSection *section, uint64_t offset,
                             bool is_definition)
{
    Link *link = locator->link;
    const InputFile *file = link->files[section->file];
    if (file->kind != FILE_OBJECT || !(section->flags & SHF_ALLOC))
        return (SourcePosition){0};
    FileTables *tables = tables_of(locator, file->id);
    if (!tables->dwarf)
        tables->dwarf = read_object_dwarf(link, file);
    bool is_code = section->flags & SHF_EXECINSTR;
    bool *is_read = is_code ? &tables->has_lines : &tables->has_variables;
    DwarfLineList *rows = is_code ? &tables->lines : &tables->variables;
    if (!*is_read)
        read_units(link->arena, tables->dwarf, is_code, rows);
    *is_read = true;
    const Extent *variable = is_code ? NULL : find_extent(locator, section, offset);
    return dwarf_find_line(rows, variable ? variable->address : object_address(file, section, offset),
                           is_definition);
}
