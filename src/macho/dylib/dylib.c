// The libraries of a link: reading each once, following re-exports, and working out whom an import names.
#include "base/diag.h"
#include "base/pool.h"
#include "macho/dylib/library.h"
#include "macho/format.h"
#include "macho/options/search.h"
#include "macho/universal.h"

#define DEEPEST_REEXPORT 64

struct DylibSet {
    Worker *worker;
    Arena *arena;
    const DarwinOptions *options;
    AppleTarget target;
    LibraryList files;
    uint32_t read_count; // of `files`
    LibraryList added;   // since the last load
    NameMap by_identity;
    NameMap by_listed_name;  // for re-exports
    NameMap by_install_name; // for load commands
    uint32_t walk_count;
};

bool is_dylib_input(Bytes bytes)
{
    const MachHeader *header = (const MachHeader *)bytes.data;
    if (bytes.size < sizeof *header || header->magic != MH_MAGIC_64)
        return is_text_stub(bytes);
    return header->file_type == MH_DYLIB || header->file_type == MH_DYLIB_STUB ||
           header->file_type == MH_EXECUTE;
}

static bool read_library(Worker *worker, const AppleTarget *target, Library *library)
{
    return is_text_stub(library->file.bytes) ? read_text_stub(worker, target, library)
                                             : read_binary_dylib(worker, target, library);
}

DylibExportList dylib_peek_exports(Worker *worker, const AppleTarget *target, const MappedFile *file)
{
    Library library = {{file->path}, *file};
    if (!read_library(worker, target, &library))
        return (DylibExportList){0};
    VEC_EACH (inlined, &library.inlined)
        VEC_EACH (symbol, &(*inlined)->own)
            VEC_PUSH(&worker->arena, &library.own, *symbol);
    return library.own;
}

DylibSet *dylibs_new(Worker *worker, const DarwinOptions *options, const AppleTarget *target)
{
    DylibSet *set = NEW(&worker->arena, DylibSet);
    *set = (DylibSet){worker, &worker->arena, options, *target};
    return set;
}

static Library *library_for_file(DylibSet *set, const MappedFile *file, uint64_t order)
{
    Library *library = NEW(set->arena, Library);
    *library = (Library){{file->path}, *file, order};
    // A file in memory has no identity.
    void **slot =
        file->identity.inode
            ? name_map_at(set->arena, &set->by_identity, &library->file.identity, sizeof(FileIdentity))
            : name_map_at(set->arena, &set->by_identity, file->path, strlen(file->path));
    if (!*slot) {
        *slot = library;
        VEC_PUSH(set->arena, &set->files, library);
    }
    return *slot;
}

Dylib *dylibs_add(DylibSet *set, const MappedFile *file, uint64_t order)
{
    Library *library = library_for_file(set, file, order);
    if (!library->is_direct)
        VEC_PUSH(set->arena, &set->added, library);
    library->is_direct = true;
    return &library->dylib;
}

static void read_file(void *context, Worker *worker, uint32_t index)
{
    const DylibSet *set = context;
    Library *library = set->files.items[set->read_count + index];
    if (!read_library(worker, &set->target, library))
        return;
    if (library->dylib.is_skipped) {
        darwin_leave_out(
            worker, set->options, library->order, library->file.path,
            arena_format(&worker->arena, "it is not built for %s", macho_arch_name(set->target.arch)));
        library->dylib.install_name = library->file.path;
    }
    apply_directives(worker, &set->target, library);
    VEC_EACH (inlined, &library->inlined)
        apply_directives(worker, &set->target, *inlined);
}

static Library *first_with_name(DylibSet *set, NameMap *map, const char *name, Library *library)
{
    void **slot = name_map_at(set->arena, map, name, strlen(name));
    if (!*slot)
        *slot = library;
    return *slot;
}

static void settle_first(DylibSet *set, Library *library)
{
    if (!library->dylib.first)
        library->dylib.first =
            &first_with_name(set, &set->by_install_name, library->dylib.install_name, library)->dylib;
}

static Library *find_reexported(DylibSet *set, const Library *parent, const char *name)
{
    Library *known = name_map_get(&set->by_listed_name, name, strlen(name));
    if (known)
        return known;
    const char *path =
        darwin_find_install_name(set->worker, set->options, name, parent->file.path, &parent->rpaths);
    MappedFile file;
    int error = path ? file_open_input(set->worker, path, &file) : 0;
    if (!path || error) {
        diag_error(set->worker, parent->order,
                   "cannot find %s, which %s re-exports%s\n>>> hint: name its folder with -L or -F, or the "
                   "file with -dylib_file",
                   name, parent->file.path,
                   path ? arena_format(set->arena, ": %s: %s", path, describe_errno(set->arena, error)) : "");
        return NULL;
    }
    if (!universal_select(set->worker, set->options, &file, set->target.arch, parent->order))
        return NULL;
    if (is_dylib_input(file.bytes))
        return library_for_file(set, &file, parent->order);
    diag_error(set->worker, parent->order, "%s, which %s re-exports, is not a dylib", path,
               parent->file.path);
    return NULL;
}

// Reads files in rounds, until all that the added libraries re-export is there.
static bool read_reachable(DylibSet *set)
{
    LibraryList round = set->added;
    while (round.count) {
        uint32_t first = set->read_count;
        parallel_for(set->worker, "read dylibs", set->files.count - first, read_file, set);
        set->read_count = set->files.count;
        if (set->worker->runtime->error_count)
            return false;
        for (uint32_t i = first; i < set->read_count; i++)
            first_with_name(set, &set->by_listed_name, set->files.items[i]->listed_name, set->files.items[i]);
        for (uint32_t i = first; i < set->read_count; i++)
            VEC_EACH (inlined, &set->files.items[i]->inlined)
                first_with_name(set, &set->by_listed_name, (*inlined)->listed_name, *inlined);

        LibraryList next = {0};
        VEC_EACH (place, &round) {
            Library *library = *place;
            settle_first(set, library);
            for (uint32_t i = 0; !library->is_followed && i < library->reexported_names.count; i++) {
                Library *child = find_reexported(set, library, library->reexported_names.items[i]);
                if (child) {
                    VEC_PUSH(set->arena, &library->reexported, child);
                    VEC_PUSH(set->arena, &next, child);
                }
            }
            library->is_followed = true;
        }
        round = next;
    }
    return !set->worker->runtime->error_count;
}

// A program may depend directly on what lies in /usr/lib itself, and on a system framework's own library.
static bool is_public(const char *install_name)
{
    static const char libraries[] = "/usr/lib/", frameworks[] = "/System/Library/Frameworks/";
    if (starts_with(install_name, libraries))
        return !strchr(install_name + strlen(libraries), '/');
    if (!starts_with(install_name, frameworks))
        return false;
    const char *framework = install_name + strlen(frameworks), *leaf = path_base_name(install_name);
    return starts_with(framework, leaf) && starts_with(framework + strlen(leaf), ".framework/");
}

// The libraries through which a walk has come that hide symbols.
typedef struct Hider {
    const NameMap *names;
    const struct Hider *outer;
} Hider;

static bool is_hidden(const Hider *hider, const DylibExport *symbol)
{
    for (; hider; hider = hider->outer)
        if (name_map_get(hider->names, symbol->name, symbol->size))
            return true;
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion): DEEPEST_REEXPORT bounds it
static bool gather_exports(DylibSet *set, Library *top, Library *library, Dylib *provider, const Hider *outer,
                           unsigned depth)
{
    if (depth == DEEPEST_REEXPORT)
        return diag_error(set->worker, top->order, "%s: re-exports are nested more than %d deep",
                          top->file.path, DEEPEST_REEXPORT);
    const Hider *hider = library->hidden.count ? &(Hider){&library->hidden, outer} : outer;
    library->last_walk = set->walk_count;
    VEC_EACH (previous, &library->previous)
        settle_first(set, *previous);
    DylibExportList *exports = &top->dylib.exports;
    VEC_RESERVE(set->arena, exports, library->own.count);
    VEC_EACH (symbol, &library->own) {
        if (is_hidden(hider, symbol) || (symbol->may_be_absent && set->options->no_weak_imports))
            continue;
        exports->items[exports->count++] = *symbol;
        VEC_LAST(exports)->provider = symbol->provider ? symbol->provider->first : provider;
    }
    VEC_EACH (child, &library->reexported) {
        bool is_implicit = !set->options->no_implicit_dylibs && is_public((*child)->dylib.install_name);
        if ((*child)->last_walk != set->walk_count &&
            !gather_exports(set, top, *child, is_implicit ? (*child)->dylib.first : provider, hider,
                            depth + 1))
            return false;
    }
    return true;
}

static bool is_allowed_client(const DylibSet *set, const Library *library)
{
    const DarwinOptions *options = set->options;
    const char *name = options->client_name;
    if (!name) {
        name = path_base_name(options->install_name);
        name += starts_with(name, "lib") ? strlen("lib") : 0;
        name = arena_text(set->arena, name, strcspn(name, "._"));
    }
    VEC_EACH (client, &library->clients)
        if (same_text(*client, name))
            return true;
    return !library->clients.count ||
           (library->umbrella && (same_text(library->umbrella, name) ||
                                  (options->umbrella && same_text(library->umbrella, options->umbrella))));
}

static void check_direct_library(const DylibSet *set, Library *library)
{
    const char *path = library->file.path;
    ApplePlatform platform = set->target.platform;
    if (library->platforms && !(library->platforms >> platform & 1))
        platform = (ApplePlatform)__builtin_ctz(library->platforms);
    apple_check_object(set->worker, &set->target, path, platform, library->min_version, library->order);
    if (set->options->application_extension && !library->dylib.is_extension_safe)
        diag_warning(set->worker, library->order, "%s is not safe for use in app extensions", path);
    if (is_allowed_client(set, library))
        return;
    // An object may ask for such a library, whose symbols then come through its umbrella.
    library->dylib.is_skipped = true;
    if (!(library->dylib.flags & DARWIN_AUTOLINKED))
        diag_error(set->worker, library->order,
                   "cannot link directly with %s: the output is not one of its "
                   "allowed clients%s",
                   path,
                   library->umbrella ? arena_format(set->arena, "\n>>> hint: link with %s", library->umbrella)
                                     : "");
}

bool dylibs_load(DylibSet *set)
{
    if (!read_reachable(set))
        return false;
    VEC_EACH (place, &set->added) {
        Library *library = *place;
        if (!library->dylib.is_skipped)
            check_direct_library(set, library);
        set->walk_count++;
        if (!library->dylib.is_skipped)
            gather_exports(set, library, library, library->dylib.first, NULL, 0);
    }
    set->added = (LibraryList){0};
    return !set->worker->runtime->error_count;
}
