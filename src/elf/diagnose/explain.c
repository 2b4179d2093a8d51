#include "elf/diagnose/explain.h"

#include "elf/diagnose/object_dwarf.h"
#include "elf/diagnose/pic.h"
#include "elf/lto/lto.h"

Spot spot_in_section(const Link *link, const InputSection *section, uint64_t offset)
{
    const InputFile *file = link->files[section->file];
    bool is_object = file->kind == FILE_OBJECT;
    return (Spot){file->id,
                  is_object ? address_in_object(file, section, offset) : 0,
                  .is_code = section->flags & SHF_EXECINSTR,
                  .is_zeros = section->kind == SECTION_NOBITS,
                  .has_source = is_object && (section->flags & SHF_ALLOC),
                  .symbol = section->kind == SECTION_COMMON ? file_symbol_name(file, section->index) : NULL,
                  .argument = file->archive ? file->archive : file->path,
                  .contents = file->bytes.data};
}

static Spot find_spot(void *link, const void *origin, uint64_t offset)
{
    return spot_in_section(link, origin, offset);
}

static void list_symbols(void *context, uint32_t id, SymbolExtents *symbols)
{
    const Link *link = context;
    const InputFile *file = link->files[id];
    for (uint32_t i = 1; file->kind == FILE_OBJECT && i < file->symbol_count; i++) {
        const ElfSymbol *entry = &file->symbols[i];
        const InputSection *section = entry->size ? symbol_section(link, file, i) : NULL;
        if (section)
            VEC_PUSH(link->arena, symbols,
                     (SymbolExtent){address_in_object(file, section, entry->value), entry->size,
                                    file_symbol_name(file, i)});
    }
}

static const DwarfData *read_dwarf(void *context, uint32_t id)
{
    Link *link = context;
    return read_object_dwarf(link, link->files[id]);
}

// The compiler may drop a definition before its own code brings in the member that needs it.
static void hint_at_dropped_definitions(Link *link, DiagnosticList *all)
{
    for (Diagnostic *error = all->items; link->used_lto && error < all->items + all->count; error++) {
        const InputFile *file = has_code(error, CODE_UNDEFINED_SYMBOL) && error->subject
                                    ? lto_ir_that_defined(link, error->subject)
                                    : NULL;
        if (file)
            add_hint(link->arena, error,
                     "%s defines it, but LTO saw no use of it and dropped it; keep it with -u %s",
                     file_display_name(link->arena, file), error->subject);
    }
}

static void prepare(void *link, DiagnosticList *all)
{
    hint_at_dropped_definitions(link, all);
    fold_pic_diagnostics(link, all);
}

Explainer elf_explainer(Link *link)
{
    Explainer explainer = {link->worker,
                           link,
                           {link->options->demangle},
                           link->file_count,
                           link->options->error_limit,
                           find_spot,
                           list_symbols,
                           read_dwarf,
                           .prepare = prepare};
    explain_near_misses(&explainer);
    explain_libraries(&explainer);
    return explainer;
}

void explain_link(Link *link)
{
    Explainer explainer = elf_explainer(link);
    explain_diagnostics(&explainer);
}
