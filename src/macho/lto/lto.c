// Deciding which names the optimiser must leave, and putting its objects in the bitcode's place.
#include "base/diag.h"
#include "macho/diagnose/explain.h"
#include "macho/input/object.h"
#include "macho/lto/state.h"
#include "macho/resolve/resolve.h"
#include "macho/resolve/resolver.h"

#include <errno.h>
#include <unistd.h>

// What ld64's debug map names when the objects are not kept.
#define UNKEPT_OBJECT "/tmp/lto.o"

// Where a name occurs, and whether the optimiser is free to drop its definition.
enum { IN_A_MODULE = 1, IN_SEVERAL_MODULES = 2, OUTSIDE_BITCODE = 4, IS_LISTED = 8, IS_GIVEN_UP = 16 };

// What is kept of a compilation, so that it can be undone.
typedef struct {
    Interner names;
    const uint8_t *occurs;
    MachoFile *modules; // as they were
    uint32_t module_count;
} Round;

typedef VEC(Round) Rounds;

static uint8_t *find_occurrences(const MachoLink *link)
{
    uint8_t *occurs = NEW_ARRAY(link->arena, uint8_t, link->names.limit);
    VEC_EACH (file, &link->files) {
        for (uint32_t i = 0; i < (*file)->symbol_count; i++) {
            uint8_t *bits = &occurs[(*file)->symbol_numbers[i]];
            *bits |= !(*file)->is_bitcode  ? OUTSIDE_BITCODE
                     : *bits & IN_A_MODULE ? IN_SEVERAL_MODULES
                                           : IN_A_MODULE;
        }
    }
    VEC_EACH (number, &link->resolver->requested)
        occurs[*number] |= OUTSIDE_BITCODE;
    return occurs;
}

// The file whose definition has won, or null.
static const MachoFile *definer(const MachoLink *link, const MachoSymbol *symbol)
{
    Strength strength = claim_strength(symbol->claim);
    return strength >= STRENGTH_COMMON && strength != STRENGTH_ALIAS
               ? link->inputs->by_number.items[claim_index(symbol->claim)]
               : NULL;
}

static bool is_needed_by_the_output(const MachoLink *link, const MachoFile *file, const Nlist *entry,
                                    const MachoSymbol *symbol)
{
    const DarwinOptions *options = link->options;
    if (options->kind == DARWIN_OBJECT)
        return true;
    if ((entry->type & N_PEXT) || file->is_hidden ||
        symbol_set_has(&options->unexported, symbol->name, symbol->name_size))
        return false;
    if (options->exported.given)
        return symbol_set_has(&options->exported, symbol->name, symbol->name_size);
    // A dylib must find the program's own operator new, and share the statics of its inline functions.
    return !(entry->description & N_WEAK_REF) &&
           (options->kind != DARWIN_EXECUTABLE || options->export_dynamic ||
            (entry->description & N_WEAK_DEF) || (symbol_flags(symbol) & SYM_OVERRIDES_WEAK));
}

// ThinLTO would keep one of the two in silence. A clash with an object shows after compiling.
static void check_duplicate(const MachoLink *link, const MachoFile *file, uint32_t index,
                            const MachoSymbol *symbol)
{
    const Nlist *entry = &file->nlists[index];
    const MachoFile *first = definer(link, symbol);
    if (first && first != file && first->is_bitcode && nlist_is(entry, N_SECT) &&
        !(entry->description & N_WEAK_DEF))
        diag_report(link->worker, duplicate_symbol_error(
                                      link->arena, macho_name_style(link), DIAG_ORDER(file->number, index),
                                      symbol->name, (InputPlace){first->name}, (InputPlace){file->name}));
}

static void list_names(Compilation *compilation, const MachoFile *file, uint8_t *occurs)
{
    const MachoLink *link = compilation->link;
    for (uint32_t i = 0; i < file->symbol_count; i++) {
        const Nlist *entry = &file->nlists[i];
        const MachoSymbol *symbol = symbol_by_number(link, file->symbol_numbers[i]);
        uint8_t *bits = &occurs[file->symbol_numbers[i]];
        check_duplicate(link, file, i, symbol);
        if ((*bits & IS_LISTED) || (nlist_is(entry, N_UNDF) && !nlist_is_common(entry)) ||
            (!(*bits & OUTSIDE_BITCODE) && definer(link, symbol) != file))
            continue;
        *bits |= IS_LISTED;
        if ((*bits & OUTSIDE_BITCODE) || is_needed_by_the_output(link, file, entry, symbol)) {
            VEC_PUSH(link->arena, &compilation->preserved, symbol->name);
            continue;
        }
        *bits |= IS_GIVEN_UP;
        if (*bits & IN_SEVERAL_MODULES)
            VEC_PUSH(link->arena, &compilation->shared, symbol->name);
    }
}

// One object is kept as a file, and several in a folder. clang makes either beforehand, by its own guess.
static bool choose_paths(const Compilation *compilation, const char **paths)
{
    const MachoLink *link = compilation->link;
    const char *path = link->options->lto_object_path;
    struct stat status;
    bool exists = path && stat(path, &status) == 0, is_folder = exists && S_ISDIR(status.st_mode);
    if (path && compilation->is_thin && !is_folder) {
        if ((exists && S_ISREG(status.st_mode) && unlink(path) != 0) || mkdir(path, 0777) != 0)
            return diag_error(link->worker, 0, "cannot make the folder %s: %s", path,
                              describe_errno(link->arena, errno));
        is_folder = true;
    }
    for (uint32_t i = 0; i < compilation->objects.count; i++) {
        uint32_t number = compilation->modules.items[i]->number;
        paths[i] = !path                        ? UNKEPT_OBJECT
                   : is_folder                  ? arena_format(link->arena, "%s/%u.%s.lto.o", path, number,
                                                               macho_arch_name(link->target.arch))
                   : link->lto->has_kept_object ? arena_format(link->arena, "%s.%u.o", path, number)
                                                : path;
    }
    link->lto->has_kept_object = true;
    return true;
}

// One object may hold the code of hidden archives and of other files.
static void hide_symbols(const MachoLink *link, const MachoFile *object)
{
    for (uint32_t i = 0; i < object->symbol_count; i++) {
        Nlist *entry = (Nlist *)&object->nlists[i];
        const MachoSymbol *symbol =
            nlist_is_global(entry) && (!nlist_is(entry, N_UNDF) || nlist_is_common(entry))
                ? macho_find_symbol(link, nlist_name(object, entry))
                : NULL;
        const MachoFile *file = symbol ? definer(link, symbol) : NULL;
        if (file && file->is_hidden)
            entry->type |= N_PEXT;
    }
}

static void take_place(MachoFile *module, const MachoFile *object)
{
    *module = *object;
    for (uint32_t i = 0; i < module->section_count; i++)
        module->sections[i].file = module;
}

static bool replace_modules(MachoLink *link, const Compilation *compilation)
{
    uint32_t count = compilation->objects.count;
    const char **paths = NEW_ARRAY(link->arena, const char *, count);
    MachoFile *objects = NEW_ARRAY(link->arena, MachoFile, count);
    if (!choose_paths(compilation, paths))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const MachoFile *module = compilation->modules.items[i];
        Bytes bytes = compilation->objects.items[i];
        // With no date in the debug map, dsymutil takes the object as it finds it.
        objects[i] = (MachoFile){count == compilation->modules.count ? module->name : "lto.o",
                                 paths[i],
                                 .bytes = bytes,
                                 .number = module->number,
                                 .is_wanted = true,
                                 .is_loaded = true,
                                 .is_from_lto = true};
        if ((link->options->lto_object_path &&
             !file_write_text(link->worker, paths[i], &(TextBuffer){(char *)bytes.data, (uint32_t)bytes.size},
                              1)) ||
            !macho_read_object(link, link->worker, &objects[i]))
            return false;
        hide_symbols(link, &objects[i]);
    }
    uint32_t kept = 0, next = 0;
    VEC_EACH (place, &link->files) {
        MachoFile *file = *place;
        if (file->is_bitcode && next < count)
            take_place(file, &objects[next++]);
        file->is_loaded = !file->is_bitcode;
        if (file->is_loaded)
            link->files.items[kept++] = file;
    }
    link->files.count = kept;
    return true;
}

// A weak definition that may be hidden is one whose address does not matter, so a second copy does no harm.
static bool uses_given_up_name(const Round *round, const MachoFile *file)
{
    for (uint32_t i = 0; i < file->symbol_count; i++) {
        const Nlist *entry = &file->nlists[i];
        const char *name = nlist_name(file, entry);
        const uint16_t hideable = N_WEAK_DEF | N_WEAK_REF;
        if (!nlist_is_global(entry) ||
            (nlist_is(entry, N_SECT) && (entry->description & hideable) == hideable))
            continue;
        uint32_t number =
            interner_find(&round->names, interner_key(&round->names, name, (uint32_t)strlen(name), 0));
        if (round->occurs[number] & IS_GIVEN_UP)
            return true;
    }
    return false;
}

// Whether a file that came in after a compilation shares a name with its modules that was not preserved.
static bool came_too_late(const MachoLink *link, const Rounds *rounds)
{
    VEC_EACH (round, rounds)
        VEC_EACH (file, &link->files)
            if (!(*file)->is_from_lto && uses_given_up_name(round, *file))
                return true;
    return false;
}

// Puts the bitcode back in the place of its objects. The files that came in since then stay.
static void undo_rounds(MachoLink *link, Rounds *rounds)
{
    VEC_EACH (round, rounds) {
        for (const MachoFile *module = round->modules; module < round->modules + round->module_count;
             module++) {
            MachoFile *file = link->inputs->by_number.items[module->number];
            if (!file->is_loaded)
                VEC_PUSH(link->arena, &link->files, file);
            *file = *module;
        }
    }
    rounds->count = 0;
    link->lto->has_kept_object = false;
}

static Round start_round(Compilation *compilation)
{
    const MachoLink *link = compilation->link;
    uint32_t count = compilation->modules.count;
    uint8_t *occurs = find_occurrences(link);
    Round round = {link->names, occurs, NEW_ARRAY(link->arena, MachoFile, count), count};
    for (uint32_t i = 0; i < count; i++) {
        round.modules[i] = *compilation->modules.items[i];
        list_names(compilation, compilation->modules.items[i], occurs);
    }
    return round;
}

static bool resolve_again(MachoLink *link)
{
    return macho_resolve(link) && diag_checkpoint(link->worker);
}

// More files may join the link once there is machine code: it may call routines of the compiler's own, and
// only then does libLTO tell which libraries a module asks for. Those files may be bitcode too, and may need
// what the optimiser has dropped, so this can take several rounds. Each has more files than the last.
bool macho_compile_bitcode(MachoLink *link)
{
    for (Rounds rounds = {0}; link->lto;) {
        Compilation compilation = {link,
                                   .is_thin = !link->lto->has_full_module || link->options->lto_codegen_only};
        VEC_EACH (file, &link->files)
            if ((*file)->is_bitcode)
                VEC_PUSH(link->arena, &compilation.modules, *file);
        forbid_reuse(link->worker, "the inputs need link-time optimisation (LTO)");
        if (!compilation.modules.count)
            break;
        VEC_PUSH(link->arena, &rounds, start_round(&compilation));
        if (!diag_checkpoint(link->worker) || !macho_generate_code(&compilation) ||
            !replace_modules(link, &compilation))
            return false;
        uint32_t file_count = link->files.count;
        if (!resolve_again(link))
            return false;
        if (link->files.count > file_count && came_too_late(link, &rounds)) {
            undo_rounds(link, &rounds);
            if (!resolve_again(link))
                return false;
        }
    }
    return true;
}
