// The symbols that no object defines. The linker's own are made here: the header's, and boundaries.
#include "base/diag.h"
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
            diag_warning(link->worker, 0, "%s bounds an empty section, as " INITIALIZERS_ARE_OFFSETS,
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

void macho_define_outside_symbols(MachoLink *link)
{
    link->boundaries = NEW(link->arena, MachoBoundaries);
    // The header's symbols need a section, so an image has this one even if it has no code.
    link->header = new_marker(link, macho_add_section(link, "__TEXT", "__text", MACHO_CODE_FLAGS, 0,
                                                      link->options->kind != DARWIN_OBJECT));
    macho_enlist_named_dylibs(link);
    VEC_EACH (symbol, &link->outside)
        if (link->options->kind != DARWIN_OBJECT && !starts_with((*symbol)->name, SELECTOR_STUB_PREFIX) &&
            !define_header_symbol(link, *symbol) && !define_boundary(link, *symbol))
            macho_import_symbol(link, *symbol);
    if (link->dylibs.count > UINT16_MAX)
        diag_error(link->worker, 0, "too many dynamic libraries (at most %u)", UINT16_MAX);
    macho_define_aliases(link);
}
