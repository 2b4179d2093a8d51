// Imports, and which dylibs the output depends on.
#include "base/diag.h"
#include "macho/linkedit/fixups.h"
#include "macho/resolve/resolve.h"
#include "macho/resolve/resolver.h"

// While the link lasts, a dylib's ordinal is its place in link->dylibs, from 1.
static uint16_t enlist_dylib(MachoLink *link, Dylib *dylib, uint32_t flags)
{
    if (!dylib->ordinal) {
        VEC_PUSH(link->arena, &link->dylibs, dylib);
        dylib->ordinal = (int32_t)link->dylibs.count;
        dylib->flags = flags;
    } else if (!(flags & DARWIN_AUTOLINKED)) {
        dylib->flags = (dylib->flags & ~(uint32_t)DARWIN_AUTOLINKED) | flags;
    }
    return (uint16_t)dylib->ordinal;
}

// A dependency has one load command, and only a dylib can have one that leads back up to its user.
static void settle_kind(const MachoLink *link, Dylib *dylib)
{
    if ((dylib->flags & DARWIN_UPWARD) && link->options->kind != DARWIN_DYLIB) {
        diag_warning(link->worker, 0, "%s is linked as usual: only a dylib has upward dependencies",
                     dylib->path);
        dylib->flags &= ~(uint32_t)DARWIN_UPWARD;
    }
    if ((dylib->flags & DARWIN_WEAK) && (dylib->flags & (DARWIN_REEXPORT | DARWIN_UPWARD)))
        diag_warning(link->worker, 0, "%s must be present at launch, as it is %s", dylib->path,
                     dylib->flags & DARWIN_REEXPORT ? "re-exported" : "an upward dependency");
}

void macho_enlist_named_dylibs(MachoLink *link)
{
    VEC_EACH (input, &link->inputs->list)
        if ((*input)->dylib && !(*input)->dylib->is_skipped)
            enlist_dylib(link, (*input)->dylib->first, (*input)->flags);
    if (link->options->kind != DARWIN_OBJECT)
        VEC_EACH (dylib, &link->dylibs)
            settle_kind(link, *dylib);
}

static bool may_stay_undefined(const MachoLink *link, const MachoSymbol *symbol)
{
    const DarwinOptions *options = link->options;
    return symbol != link->entry && symbol != link->initializer &&
           (options->undefined != UNDEFINED_ERROR ||
            symbol_set_has(&options->may_be_undefined, symbol->name, symbol->name_size));
}

void macho_import_symbol(MachoLink *link, MachoSymbol *symbol)
{
    uint32_t flags = SYM_BOUND | (symbol_flags(symbol) & SYM_STRONG_REF ? 0 : SYM_WEAK_IMPORT);
    if (symbol->claim) {
        const Dylib *named = claiming_dylib(link, symbol->claim)->dylib;
        const DylibExport *export = &named->exports.items[claim_index(symbol->claim)];
        symbol->dylib =
            enlist_dylib(link, export->provider, DARWIN_AUTOLINKED | (named->first->flags & DARWIN_WEAK));
        flags |= (export->is_weak_definition ? SYM_WEAK : 0) |
                 (export->is_thread_local ? SYM_THREAD_LOCAL : 0) |
                 (export->provider->flags & DARWIN_WEAK ? SYM_WEAK_IMPORT : 0);
        // A dylib passes on an import that its export list names.
        if (link->options->kind == DARWIN_DYLIB &&
            name_map_get(&link->options->exported.exact, symbol->name, symbol->name_size))
            VEC_PUSH(link->arena, &link->passed_on, symbol);
    } else if (!may_stay_undefined(link, symbol)) {
        return;
    }
    symbol->kind = MACHO_IMPORTED;
    symbol->flags |= flags;
}

static bool stays_unused(const MachoLink *link, const Dylib *dylib)
{
    if (dylib->flags & (DARWIN_NEEDED | DARWIN_REEXPORT))
        return true;
    if ((dylib->flags & DARWIN_AUTOLINKED) || dylib->is_dead_strippable)
        return false;
    // dyld will not start a program without libSystem.
    return !link->options->dead_strip_dylibs || starts_with(dylib->install_name, "/usr/lib/libSystem.");
}

// Only the parts of libSystem may depend on nothing. dyld is strict about it with an SDK from spring 2025 on.
static void report_lack_of_dylibs(const MachoLink *link)
{
    if (starts_with(link->options->install_name, "/usr/lib/system/"))
        return;
    AppleTarget sdk = link->target;
    sdk.min_version = sdk.sdk_version;
    bool is_refused = apple_target_is_at_least(&sdk, APPLE_VERSION(15, 4), APPLE_VERSION(18, 4));
    diag_report(
        link->worker,
        diag_from_text(
            link->arena, is_refused ? SEVERITY_ERROR : SEVERITY_WARNING, 0,
            "the output depends on no dylib, and dyld expects at least libSystem\n>>> hint: add -lSystem"));
}

bool macho_settle_dylibs(MachoLink *link)
{
    bool *has_strong_import = NEW_ARRAY(link->arena, bool, link->dylibs.count + 1);
    VEC_EACH (import, &link->imports) {
        const MachoSymbol *symbol = *import;
        if (symbol->kind == MACHO_IMPORTED && symbol->dylib) {
            link->dylibs.items[symbol->dylib - 1]->is_used = true;
            has_strong_import[symbol->dylib - 1] |= !(symbol_flags(symbol) & SYM_WEAK_IMPORT);
        }
    }
    int32_t count = 0;
    for (uint32_t i = 0; i < link->dylibs.count; i++) {
        Dylib *dylib = link->dylibs.items[i];
        // A library from which all imports are weak may itself be missing.
        if (dylib->is_used && !has_strong_import[i] && !(dylib->flags & (DARWIN_REEXPORT | DARWIN_UPWARD)))
            dylib->flags |= DARWIN_WEAK;
        dylib->ordinal = dylib->is_executable                          ? ORDINAL_MAIN_EXECUTABLE
                         : dylib->is_used || stays_unused(link, dylib) ? ++count
                                                                       : 0;
    }
    if (!count)
        report_lack_of_dylibs(link);
    return count <= MAX_LIBRARY_ORDINAL || link->options->flat_namespace ||
           diag_error(link->worker, 0, "too many dynamic libraries (a two-level namespace has room for %d)",
                      MAX_LIBRARY_ORDINAL);
}

int32_t macho_import_ordinal(const MachoLink *link, const MachoSymbol *symbol)
{
    if (symbol->kind == MACHO_DEFINED)
        return symbol_flags(symbol) & SYM_WEAK ? ORDINAL_SELF : ORDINAL_FLAT_LOOKUP;
    return symbol->dylib && !link->options->flat_namespace ? link->dylibs.items[symbol->dylib - 1]->ordinal
                                                           : ORDINAL_FLAT_LOOKUP;
}
