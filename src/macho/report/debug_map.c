#include "macho/report/debug_map.h"

#include "base/diag.h"
#include "macho/diagnose/explain.h"
#include "macho/report/extents.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

static const char *object_path(const MachoLink *link, Worker *worker, const MachoFile *file)
{
    Arena *arena = &worker->arena;
    char here[PATH_MAX];
    if (!getcwd(here, sizeof here)) {
        diag_error(worker, 0, "cannot find the current folder for the debug map: %s",
                   describe_errno(arena, errno));
        return file->path;
    }
    const char *path = file->path, *prefix = link->options->oso_prefix;
    while (starts_with(path, "./"))
        path += 1 + strspn(path + 1, "/");
    path = path_join(arena, here, path);
    if (prefix && same_text(prefix, "."))
        prefix = path_join(arena, here, "");
    if (prefix && starts_with(path, prefix))
        path += strlen(prefix);
    return file->member_name ? arena_format(arena, "%s(%s)", path, file->member_name) : path;
}

// The source's folder, which ends in a slash, and then its name.
static void add_source(Arena *arena, MachoFile *file, const DwarfUnit *unit)
{
    const char *folder = dwarf_string(unit, DWARF_INFO, &unit->directory);
    const char *name = dwarf_string(unit, DWARF_INFO, &unit->name);
    // An empty name would end the object's stabs.
    name = name && name[0] ? name : "<unknown>";
    const char *path = folder ? path_join(arena, folder, name) : name, *base = path_base_name(path);
    if (base != path && base[0])
        VEC_PUSH(arena, &file->stabs, (Stab){arena_text(arena, path, (size_t)(base - path)), .type = N_SO});
    VEC_PUSH(arena, &file->stabs, (Stab){base[0] ? base : path, .type = N_SO});
}

static void add_symbol(Arena *arena, MachoFile *file, SizedSymbol sized)
{
    const MachoSymbol *symbol = sized.symbol;
    const MachoSection *section = symbol->atom->section;
    Stab stab = {NULL, sized.index + 1, N_STSYM, section->output->number, 0, macho_symbol_address(symbol)};
    if (macho_is_code(section->flags))
        stab.type = N_FUN;
    else if (symbol_flags(symbol) & SYM_GLOBAL)
        stab = (Stab){NULL, stab.symbol, N_GSYM}; // readers look its address up by name
    VEC_PUSH(arena, &file->stabs, stab);
    if (stab.type == N_FUN)
        VEC_PUSH(arena, &file->stabs, (Stab){.type = N_FUN, .value = sized.size});
}

void macho_make_debug_map(const MachoLink *link, Worker *worker, MachoFile *file)
{
    if (link->options->strip_debug_map)
        return;
    Arena *arena = &worker->arena;
    DwarfData dwarf = macho_object_dwarf(file);
    DwarfUnit unit;
    if (!dwarf.sections[DWARF_INFO].size || !dwarf_read_unit(&dwarf, 0, &unit))
        return;
    SizedSymbols symbols = macho_sized_symbols(arena, file);
    VEC_RESERVE(arena, &file->stabs, 2 * (size_t)symbols.count + 4);
    add_source(arena, file, &unit);
    // Readers refuse an object whose date is not this one, unless this is zero.
    VEC_PUSH(arena, &file->stabs,
             (Stab){object_path(link, worker, file), 0, N_OSO, (uint8_t)link->cpu_subtype, 1,
                    link->options->zero_dates ? 0 : file->modified});
    // Folded functions are left out, so that an address has one source.
    VEC_EACH (sized, &symbols) {
        const Atom *atom = sized->symbol->atom;
        if (atom_is_live(atom) && atom->section->output && atom->section->role != ROLE_LITERALS)
            add_symbol(arena, file, *sized);
    }
    VEC_PUSH(arena, &file->stabs, (Stab){.type = N_SO, .section = 1});
}
