// The symbols that no object defines: the linker's own, imports and aliases.
#include "base/diag.h"
#include "macho/linkedit/fixups.h"
#include "macho/resolve/resolve.h"
#include "macho/resolve/resolver.h"

typedef struct {
    Atom *marker; // in no section's list: it only has an address
    const char *segment_name;
    bool is_end, is_of_section;
} Boundary;

typedef struct MachoBoundaries {
    VEC(Boundary) list;
} MachoBoundaries;

static Atom *new_marker(MachoLink *link, MachoSection *section)
{
    Atom *marker = NEW(link->arena, Atom);
    *marker = (Atom){.section = section, .flags = ATOM_LIVE};
    return marker;
}

static bool define_header_symbol(MachoLink *link, MachoSymbol *symbol)
{
    static const char *const names[] = {[DARWIN_EXECUTABLE] = "__mh_execute_header",
                                        [DARWIN_DYLIB] = "__mh_dylib_header",
                                        [DARWIN_BUNDLE] = "__mh_bundle_header"};
    bool is_header = same_text(symbol->name, names[link->options->kind]);
    if (!is_header && !same_text(symbol->name, "___dso_handle"))
        return false;
    macho_define_symbol(link, symbol, link->header, 0);
    if (is_header && link->options->kind == DARWIN_EXECUTABLE)
        macho_publish(link, link->worker, symbol, SYM_DYNAMICALLY_REFERENCED, false, false);
    else
        symbol->flags |= SYM_UNLISTED;
    return true;
}

// section$start$SEGMENT$SECTION, segment$end$SEGMENT and the like. What they name is made if need be.
static bool define_boundary(MachoLink *link, MachoSymbol *symbol)
{
    Boundary boundary = {.is_of_section = starts_with(symbol->name, "section$")};
    if (!boundary.is_of_section && !starts_with(symbol->name, "segment$"))
        return false;
    const char *edge = strchr(symbol->name, '$') + 1;
    boundary.is_end = starts_with(edge, "end$");
    if (!boundary.is_end && !starts_with(edge, "start$"))
        return false;
    const char *segment = strchr(edge, '$') + 1;
    size_t length = boundary.is_of_section ? strcspn(segment, "$") : strlen(segment);
    if (!length || length > MACHO_NAME_SIZE ||
        (boundary.is_of_section && (!segment[length] || strlen(segment + length + 1) > MACHO_NAME_SIZE)))
        return false;
    boundary.segment_name = arena_text(link->arena, segment, length);
    // Its size is known only once the symbols are written.
    if (boundary.is_end && same_text(boundary.segment_name, "__LINKEDIT"))
        return false;
    MachoSection *section = link->header->section;
    if (boundary.is_of_section) {
        section = macho_add_section(link, boundary.segment_name, segment + length + 1, S_REGULAR, 0, 1);
        section->role = ROLE_IGNORED;
        if (same_text(section->name, "__mod_init_func") &&
            darwin_uses_init_offsets(link->options, &link->target))
            diag_warning(
                link->worker, 0,
                "%s bounds an empty section, as initialisers are now in __TEXT,__init_offsets\n>>> hint: link with -no_fixup_chains",
                symbol->name);
    } else {
        VEC_PUSH(link->arena, &link->named_segments, boundary.segment_name);
    }
    boundary.marker = new_marker(link, section);
    VEC_PUSH(link->arena, &link->boundaries->list, boundary);
    macho_define_symbol(link, symbol, boundary.marker, 0);
    symbol->flags |= SYM_UNLISTED;
    return true;
}

void macho_place_boundaries(MachoLink *link)
{
    VEC_EACH (boundary, &link->boundaries->list) {
        const MachoOutput *output = boundary->marker->section->output;
        if (boundary->is_of_section) {
            boundary->marker->address = output->address + (boundary->is_end ? output->size : 0);
            continue;
        }
        // Only __PAGEZERO may be absent.
        const MachoSegment *segment = macho_find_segment(link, boundary->segment_name);
        boundary->marker->address =
            segment ? segment->address + (boundary->is_end ? segment->memory_size : 0) : 0;
    }
}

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

static bool may_stay_undefined(const MachoLink *link, const MachoSymbol *symbol)
{
    const DarwinOptions *options = link->options;
    return symbol != link->entry && symbol != link->initializer &&
           (options->undefined != UNDEFINED_ERROR ||
            symbol_set_has(&options->may_be_undefined, symbol->name, symbol->name_size));
}

static void import_symbol(MachoLink *link, MachoSymbol *symbol)
{
    uint32_t flags = SYM_BOUND | (symbol_flags(symbol) & SYM_STRONG_REF ? 0 : SYM_WEAK_IMPORT);
    if (symbol->claim) {
        const Dylib *named = claiming_dylib(link, symbol->claim)->dylib;
        const DylibExport *export = &named->exports.items[claim_index(symbol->claim)];
        symbol->dylib =
            enlist_dylib(link, export->provider, DARWIN_AUTOLINKED | (named->first->flags & DARWIN_WEAK));
        flags |= (export->is_weak_definition ? SYM_WEAK : 0) |
                 (export->is_thread_local ? SYM_THREAD_LOCAL : 0) |
                 (export->is_weak_import || (export->provider->flags & DARWIN_WEAK) ? SYM_WEAK_IMPORT : 0);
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

static void define_alias(MachoLink *link, const Alias *alias, const MachoSymbol *target)
{
    MachoSymbol *symbol = symbol_by_number(link, alias->alias);
    uint32_t target_flags = symbol_flags(target);
    if (target->kind == MACHO_IMPORTED) {
        symbol->kind = MACHO_IMPORTED;
        symbol->file = link->internal;
        symbol->value = target_flags & SYM_FORWARDS ? target->value : alias->target;
        bool is_private = alias->is_private ||
                          !symbol_behind(link, symbol_by_number(link, alias->target))->dylib ||
                          link->options->kind != DARWIN_DYLIB;
        macho_publish(link, link->worker, symbol, SYM_FORWARDS, is_private, false);
        if (symbol_flags(symbol) & SYM_EXPORTED)
            VEC_PUSH(link->arena, &link->passed_on, symbol);
        return;
    }
    macho_define_symbol(link, symbol, target->atom, target->value);
    symbol->kind = target->kind;
    macho_publish(link, link->worker, symbol, target_flags & SYM_THREAD_LOCAL, alias->is_private, false);
}

// An alias may name another, in any order. What is left has an undefined target, which is reported later.
static void define_aliases(MachoLink *link)
{
    for (bool progresses = true; progresses;) {
        progresses = false;
        VEC_EACH (alias, &link->resolver->aliases) {
            const MachoSymbol *target = symbol_by_number(link, alias->target);
            if (symbol_by_number(link, alias->alias)->kind == MACHO_UNDEFINED &&
                target->kind != MACHO_UNDEFINED) {
                define_alias(link, alias, target);
                progresses = true;
            }
        }
    }
}

void macho_define_outside_symbols(MachoLink *link)
{
    link->boundaries = NEW(link->arena, MachoBoundaries);
    // The header's symbols need a section, so an image has this one even if it has no code.
    link->header = new_marker(link, macho_add_section(link, "__TEXT", "__text", MACHO_CODE_FLAGS, 0,
                                                      link->options->kind != DARWIN_OBJECT));
    VEC_EACH (input, &link->inputs->list)
        if ((*input)->dylib && !(*input)->dylib->is_skipped)
            enlist_dylib(link, (*input)->dylib->first, (*input)->flags);
    VEC_EACH (symbol, &link->outside)
        if (link->options->kind != DARWIN_OBJECT && !starts_with((*symbol)->name, SELECTOR_STUB_PREFIX) &&
            !define_header_symbol(link, *symbol) && !define_boundary(link, *symbol))
            import_symbol(link, *symbol);
    if (link->dylibs.count > UINT16_MAX)
        diag_error(link->worker, 0, "too many dynamic libraries (at most %u)", UINT16_MAX);
    define_aliases(link);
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
