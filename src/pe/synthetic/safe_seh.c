// An object that is fit for SafeSEH says so in @feat.00, and lists its handlers' symbols in .sxdata. The
// table is made only if every object with code is fit, since Windows refuses any handler that it lacks.
#include "base/sort.h"
#include "pe/input/object.h"
#include "pe/resolve/referent.h"
#include "pe/resolve/symbols.h"
#include "pe/synthetic/internal.h"
#include "pe/synthetic/standard_symbols.h"
#include "pe/synthetic/tables.h"

static bool is_unfit(const PeFile *file)
{
    if (file->kind != PE_FILE_OBJECT || file->is_safe_for_seh || file->is_import_stub)
        return false;
    VEC_EACH (section, &file->kept)
        if (((*section)->flags & COFF_SECTION_CODE) && (*section)->size)
            return true;
    return false;
}

static void add_handler(PeLink *link, NameMap *seen, const PeFile *file, uint32_t index)
{
    if (index >= file->symbol_count) {
        pe_file_error(link->worker, file, "damaged: .sxdata names a symbol that does not exist");
        return;
    }
    PeSection *section = pe_section_of(link, file, index);
    uint64_t value =
        file->globals[index] ? pe_symbol(link, file->globals[index])->value : pe_record(file, index).value;
    if (section && (section->state & PE_SECTION_FOLDED))
        section = section->parent;
    if (!section || !pe_is_live(section))
        return;
    const char *key = arena_format(link->arena, "%p+%llx", (void *)section, (unsigned long long)value);
    void **known = name_map_at(link->arena, seen, key, strlen(key));
    if (!*known)
        VEC_PUSH(link->arena, &link->tables->handlers, pe_anchor(link, section, value));
    *known = link;
}

static void list_handlers(PeLink *link)
{
    NameMap seen = {0};
    VEC_EACH (file, &link->files)
        VEC_EACH (list, &(*file)->kept)
            for (uint32_t at = 0; (*list)->group == PE_GROUP_HANDLER_LISTS && (*list)->bytes &&
                                  range_fits(at, 4, (*list)->size);
                 at += 4)
                add_handler(link, &seen, *file, load_le32((*list)->bytes + at));
}

static PeSymbol *provided_symbol(const PeLink *link, const char *name)
{
    PeSymbolId id = pe_find(link, name);
    return pe_strength(link, id) == PE_STRENGTH_LINKER ? pe_symbol(link, id) : NULL;
}

void pe_make_handler_table(PeLink *link)
{
    PeTables *tables = link->tables;
    bool is_required = link->options->pe.safe_seh, are_fit = true;
    VEC_EACH (file, &link->files) {
        if ((is_required || are_fit) && is_unfit(*file)) {
            are_fit = false;
            if (is_required)
                pe_file_error(link->worker, *file, "is not marked as fit for --safeseh");
        }
    }
    if (!are_fit || (link->image.dll_flags & PE_NO_SEH))
        return;
    list_handlers(link);
    PeSymbol *table = provided_symbol(link, PE_HANDLER_TABLE),
             *count = provided_symbol(link, PE_HANDLER_COUNT);
    if (tables->handlers.count && table && count) {
        tables->handler_table = pe_new_table(link, PE_GROUP_RDATA, ".rdata", 4, 4 * tables->handlers.count);
        table->kind = PE_SYMBOL_IN_SECTION;
        table->section = tables->handler_table;
        count->value = tables->handlers.count;
    } else if (is_required && tables->handlers.count) {
        diag_error(link->worker, 0,
                   "--safeseh needs a " PE_LOAD_CONFIG
                   " that refers to the table of handlers, and the link has none");
    } else if (is_required) {
        link->image.dll_flags |= PE_NO_SEH;
    }
}

static int compare_addresses(const void *a, const void *b, const void *addresses)
{
    return compare_u64(((const uint64_t *)addresses)[*(const PeSymbolId *)a],
                       ((const uint64_t *)addresses)[*(const PeSymbolId *)b]);
}

void pe_fill_handler_table(PeLink *link)
{
    const IndexList *handlers = &link->tables->handlers;
    sort_stable(link->arena, handlers->items, handlers->count, sizeof(PeSymbolId), compare_addresses,
                link->addresses);
    for (uint32_t i = 0; i < handlers->count; i++)
        store_le32(pe_table_bytes(link->tables->handler_table) + 4 * (size_t)i,
                   link->addresses[handlers->items[i]] - link->image.base);
}
