#include "macho/diagnose/explain.h"

#include "diagnose/explain.h"
#include "macho/input/members.h"
#include "macho/input/object.h"
#include "macho/resolve/resolver.h"
#include "macho/universal.h"

static InputPlace place_in_section(Arena *arena, const MachoSection *section, uint64_t offset)
{
    return (InputPlace){section->file->name,
                        arena_format(arena, "%s,%s", section->segment_name, section->name), offset,
                        .origin = section->header ? section : NULL};
}

InputPlace macho_place(Arena *arena, const Atom *atom, uint32_t offset)
{
    return place_in_section(arena, atom->section, (uint64_t)atom->offset + offset);
}

InputPlace macho_place_of_nlist(Arena *arena, const MachoFile *file, const Nlist *entry)
{
    if (!nlist_is(entry, N_SECT))
        return (InputPlace){file->name};
    const MachoSection *section = &file->sections[entry->section - 1];
    return place_in_section(arena, section, entry->value - section->address);
}

void macho_reloc_error(const MachoLink *link, Worker *worker, const Atom *atom, const MachoReloc *reloc,
                       const char *problem)
{
    Arena *arena = &worker->arena;
    const MachoSection *section = atom->section;
    const char *target =
        reloc->to_atom ? reloc->atom->section->name : macho_display_name(link, arena, reloc->symbol->name);
    uint64_t order = DIAG_ORDER(section->file->number, section->address + atom->offset + reloc->offset);
    const char *text = arena_format(arena, "a reference to %s %s", target, problem);
    diag_report(worker, reference_error(arena, order, text, macho_place(arena, atom, reloc->offset)));
}

static Spot find_spot(void *link, const void *origin, uint64_t offset)
{
    (void)link;
    const MachoSection *section = origin;
    return (Spot){section->file->number,
                  section->address + offset,
                  .is_code = macho_is_code(section->flags),
                  .is_zeros = !section->data,
                  .has_source = true,
                  .argument = section->file->path,
                  .contents = section->file->bytes.data};
}

static const MachoFile *file_at(const MachoLink *link, uint32_t number)
{
    return link->inputs->by_number.items[number];
}

static void list_symbols(void *context, uint32_t number, SymbolExtents *symbols)
{
    const MachoLink *link = context;
    const MachoFile *file = file_at(link, number);
    for (uint32_t i = 0; i < file->symbol_count; i++) {
        const Nlist *entry = &file->nlists[i];
        if (!nlist_is(entry, N_SECT) || is_label_name(nlist_name(file, entry)))
            continue;
        const MachoSection *section = &file->sections[entry->section - 1];
        VEC_PUSH(link->arena, symbols,
                 (SymbolExtent){entry->value, section->address + section->size - entry->value,
                                nlist_name(file, entry)});
    }
}

// An object's debug sections hold its own addresses, so they need no relocating.
DwarfData macho_object_dwarf(const MachoFile *file)
{
    DwarfData data = {0};
    for (const MachoSection *section = file->sections; section < file->sections + file->section_count;
         section++)
        for (DwarfSectionId id = 0; id < DWARF_SECTION_COUNT && section->role == ROLE_IGNORED; id++)
            if (section->data && starts_with(section->name, "__") &&
                strncmp(section->name + 2, dwarf_section_name(id), MACHO_NAME_SIZE - 2) == 0)
                data.sections[id] = (Bytes){section->data, section->size};
    return data;
}

static const DwarfData *read_dwarf(void *context, uint32_t number)
{
    const MachoLink *link = context;
    DwarfData *data = NEW(link->arena, DwarfData);
    *data = macho_object_dwarf(file_at(link, number));
    return data;
}

// An `index` of 0 stands for a name whose place in its file is not known.
static void offer_definitions(void *context, NameSearch *search)
{
    const MachoLink *link = context;
    VEC_EACH (loaded, &link->files) {
        const MachoFile *file = *loaded;
        for (uint32_t i = 0; file->is_loaded && i < file->symbol_count; i++) {
            const Nlist *entry = &file->nlists[i];
            const char *name = nlist_name(file, entry);
            if (nlist_is_global(entry) && (!nlist_is(entry, N_UNDF) || entry->value))
                offer_global(search, (NearMiss){.name = name, file->number, i + 1});
            else if (nlist_is(entry, N_SECT) && !is_label_name(name))
                offer_local(search, (NearMiss){MISS_STATIC, name, file->number, i + 1,
                                               macho_is_code(file->sections[entry->section - 1].flags)});
        }
    }
    for (uint32_t number = 1; link->resolver && number < link->names.limit; number++) {
        const MachoSymbol *symbol = symbol_by_number(link, number);
        if (symbol->provider && !file_at(link, ~symbol->provider)->is_wanted)
            offer_global(search, (NearMiss){.name = symbol->name, ~symbol->provider});
        else if (symbol->claim && claim_strength(symbol->claim) < STRENGTH_COMMON)
            offer_global(search,
                         (NearMiss){.name = symbol->name, claiming_dylib(link, symbol->claim)->first_number});
    }
}

static InputPlace place_of_miss(void *context, const NearMiss *miss)
{
    const MachoLink *link = context;
    const MachoFile *file = file_at(link, miss->file);
    if (file)
        return miss->index ? macho_place_of_nlist(link->arena, file, &file->nlists[miss->index - 1])
                           : (InputPlace){file->name};
    VEC_EACH (input, &link->inputs->list)
        if ((*input)->dylib && (*input)->first_number == miss->file)
            return (InputPlace){(*input)->file.path};
    return (InputPlace){0};
}

static const char *scan_library(void *context, LibraryScan *scan, const char *name, const char *path)
{
    MachoLink *link = context;
    MachoInput input = {0};
    if (file_open(link->worker, path, &input.file) ||
        !universal_select(link->worker, link->options, &input.file, link->target.arch, 0))
        return NULL;
    if (is_archive(input.file.bytes)) {
        macho_list_members(link->worker, &input, 0);
        IndexCursor cursor = macho_index_cursor(&input);
        for (Bytes symbol; macho_index_next(&cursor, &symbol);)
            note_definition(scan, (const char *)symbol.data, symbol.size, NULL);
    } else if (is_dylib_input(input.file.bytes)) {
        DylibExportList exports = dylib_peek_exports(link->worker, &link->target, &input.file);
        VEC_EACH (export, &exports)
            note_definition(scan, export->name, export->size, NULL);
    }
    return arena_format(link->arena, "-l%s", name);
}

void macho_explain(MachoLink *link)
{
    explain_diagnostics(&(Explainer){link->worker, link, macho_name_style(link),
                                     link->inputs->by_number.count, link->options->common->error_limit,
                                     find_spot, list_symbols, read_dwarf, offer_definitions, place_of_miss,
                                     link->options->library_paths, .scan_library = scan_library});
}
