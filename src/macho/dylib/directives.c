// A library's $ld$ symbols tell the linker how it differed on older systems:
//
//   $ld$ACTION$osVERSION$VALUE
//   $ld$previous$INSTALL_NAME$COMPATIBLE_VERSION$PLATFORM$FIRST_VERSION$END_VERSION$SYMBOL$
#include "base/diag.h"
#include "macho/dylib/library.h"

#define PATCH_LEVEL_MASK 0xffU

typedef struct {
    bool is_hidden, may_be_absent, must_exist;
    Library *provider;
    const char *name;
} Change;

typedef struct {
    Arena *arena;
    const AppleTarget *target;
    Library *library;
    NameMap by_name;
    VEC(Change *) changes;
} Changes;

static Change *change_for(Changes *changes, const char *name)
{
    void **slot = name_map_at(changes->arena, &changes->by_name, name, strlen(name));
    if (!*slot) {
        Change *change = *slot = NEW(changes->arena, Change);
        change->name = name;
        VEC_PUSH(changes->arena, &changes->changes, change);
    }
    return *slot;
}

static Library *previous_library(Changes *changes, const char *install_name, const uint32_t *version)
{
    Library *library = changes->library;
    VEC_EACH (known, &library->previous)
        if (same_text((*known)->dylib.install_name, install_name))
            return *known;
    Library *previous = NEW(changes->arena, Library);
    previous->dylib = library->dylib;
    previous->dylib.install_name = install_name;
    previous->dylib.flags = 0;
    if (version)
        previous->dylib.current_version = previous->dylib.compatibility_version = *version;
    VEC_PUSH(changes->arena, &library->previous, previous);
    return previous;
}

static bool apply_previous(Changes *changes, char *rest)
{
    enum { INSTALL_NAME, COMPATIBLE, PLATFORM, FIRST, END, FIELD_COUNT };
    const char *fields[FIELD_COUNT];
    for (unsigned i = 0; i < FIELD_COUNT; i++)
        fields[i] = strsep(&rest, "$");
    uint32_t first, end, compatible = 0;
    if (!rest || !apple_version_parse(fields[FIRST], &first) || !apple_version_parse(fields[END], &end) ||
        (fields[COMPATIBLE][0] && !apple_version_parse(fields[COMPATIBLE], &compatible)))
        return false;
    const AppleTarget *target = changes->target;
    if (apple_platform_by_name(fields[PLATFORM]) != target->platform || target->min_version < first ||
        target->min_version >= end)
        return true;
    // The symbol may have a `$` of its own.
    if (rest[0] && rest[strlen(rest) - 1] == '$')
        rest[strlen(rest) - 1] = 0;
    if (rest[0]) {
        Change *change = change_for(changes, rest);
        change->must_exist = true;
        change->provider =
            previous_library(changes, fields[INSTALL_NAME], fields[COMPATIBLE][0] ? &compatible : NULL);
        return true;
    }
    changes->library->dylib.install_name = fields[INSTALL_NAME];
    if (fields[COMPATIBLE][0])
        changes->library->dylib.compatibility_version = compatible;
    return true;
}

// False if it is malformed.
static bool apply_directive(Changes *changes, const char *directive)
{
    char *rest = arena_text(changes->arena, directive, strlen(directive)) + strlen("$ld$");
    const char *action = strsep(&rest, "$");
    if (same_text(action, "previous"))
        return apply_previous(changes, rest);
    const char *condition = strsep(&rest, "$");
    uint32_t version;
    if (!rest || !starts_with(condition, "os") || !apple_version_parse(condition + 2, &version))
        return false;
    if (version != (changes->target->min_version & ~PATCH_LEVEL_MASK))
        return true;
    if (same_text(action, "hide"))
        change_for(changes, rest)->is_hidden = true;
    else if (same_text(action, "add"))
        change_for(changes, rest)->must_exist = true;
    else if (same_text(action, "weak"))
        change_for(changes, rest)->may_be_absent = true;
    else if (same_text(action, "install_name"))
        changes->library->dylib.install_name = rest;
    else
        return same_text(action, "compatibility_version") &&
               apple_version_parse(rest, &changes->library->dylib.compatibility_version);
    return true;
}

void apply_directives(Worker *worker, const AppleTarget *target, Library *library)
{
    Changes changes = {&worker->arena, target, library};
    library->listed_name = library->dylib.install_name;
    VEC_EACH (directive, &library->directives)
        if (!apply_directive(&changes, *directive))
            diag_warning(worker, library->order, "%s: ignoring %s, which is no directive that veld knows",
                         library->file.path, *directive);
    if (!changes.changes.count)
        return;
    VEC_EACH (symbol, &library->own) {
        Change *change = name_map_get(&changes.by_name, symbol->name, symbol->size);
        if (change)
            change->must_exist = false;
    }
    VEC_EACH (change, &changes.changes) {
        const char *name = (*change)->name;
        if ((*change)->must_exist)
            VEC_PUSH(changes.arena, &library->own, (DylibExport){name, NULL, (uint32_t)strlen(name)});
        if ((*change)->is_hidden)
            *name_map_at(changes.arena, &library->hidden, name, strlen(name)) = *change;
    }
    VEC_EACH (symbol, &library->own) {
        const Change *change = name_map_get(&changes.by_name, symbol->name, symbol->size);
        symbol->may_be_absent = change && change->may_be_absent;
        symbol->provider = change && change->provider ? &change->provider->dylib : NULL;
    }
}
