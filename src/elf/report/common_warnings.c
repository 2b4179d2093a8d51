// --warn-common: names that only link because at most one of their definitions has an initial value.
#include "elf/diagnose/places.h"
#include "elf/input/object.h"
#include "elf/report/questions.h"
#include "elf/resolve/symbols.h"

#include <inttypes.h>

static void add_definition(Link *link, Diagnostic *warning, const InputFile *file, const ElfSymbol *entry)
{
    const char *remark = arena_format(link->arena, "(%s%" PRIu64 " bytes)",
                                      symbol_is_common(link, entry) ? "common, " : "", (uint64_t)entry->size);
    diagnostic_add_detail(link->arena, warning, DETAIL_DEFINITION, remark,
                          place_of_definition(link, link->arena, file, (uint32_t)(entry - file->symbols)));
}

static void warn_of_common(Link *link, const InputFile *file, uint32_t index)
{
    SymbolId id = file_global(file, index);
    const InputFile *owner;
    const ElfSymbol *chosen = symbol_definition(link, id, &owner);
    if (!chosen || chosen == &file->symbols[index])
        return;
    const char *name = symbol_display_name(link, link->arena, id);
    Diagnostic warning = {SEVERITY_WARNING, .order = DIAG_ORDER(file->id, index), .code = "common-symbol",
                          .subject = file_symbol_name(file, index)};
    warning.message = symbol_is_common(link, chosen)
                          ? arena_format(link->arena, "multiple common symbols: %s", name)
                          : arena_format(link->arena, "a definition overrides a common symbol: %s", name);
    add_definition(link, &warning, owner, chosen);
    add_definition(link, &warning, file, &file->symbols[index]);
    diag_report(link->worker, warning);
}

void warn_of_common_symbols(Link *link)
{
    VEC_EACH (place, &link->objects) {
        const InputFile *file = *place;
        for (uint32_t i = file->section_count - file->common_count; i < file->section_count; i++)
            warn_of_common(link, file, file->sections[i].index);
    }
}
