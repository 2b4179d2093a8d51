// Calls. Functions share the TOC pointer, r2, within a module, and the caller must get its own back after
// a call to another. In ELFv2 a function has a global entry, which computes r2 from its own address in
// r12, and a little after it a local one.
#include "elf/arch/ppc64/ppc64.h"

#include "elf/resolve/symbols.h"
#include "elf/synthetic/internal.h"

#define BRANCH_BITS 26
#define IS_CALL 1U

// The top bits of st_other. Above these, they are the logarithm of the local entry's offset.
enum { ENTRY_NEEDS_NO_TOC, ENTRY_CHANGES_TOC };

enum { THUNK_NONE, THUNK_FAR, THUNK_SAVING };

static const ThunkKind thunk_kinds[] = {[THUNK_FAR] = {32}, [THUNK_SAVING] = {36}};

typedef struct {
    uint64_t destination;
    uint8_t thunk;
    bool is_defined, loses_toc;
} Route;

static unsigned entry_kind(const Link *link, const InputFile *file, uint32_t index)
{
    if (index < file->first_global)
        return file->symbols[index].other >> STO_PPC64_LOCAL_BIT;
    SymbolId id = file_global(file, index);
    const ElfSymbol *definition = symbol_definition(link, id, &file);
    const LinkerSymbol *record = definition ? NULL : symbol_linker_record(link, id);
    return (definition ? definition->other : record ? record->other : 0U) >> STO_PPC64_LOCAL_BIT;
}

static bool is_call(const Link *link, RelocSite site)
{
    return load_instruction(link, site.run->input + site.offset) & IS_CALL;
}

static Route find_route(const Link *link, RelocSite site, Referent referent)
{
    const InputFile *file = site.run->file;
    const ElfReloc *reloc = site.reloc;
    bool has_toc = reloc->type != PPC64_REL24_NOTOC && reloc->type != PPC64_REL24_P9NOTOC;
    Route route = {0};
    route.is_defined = call_destination(link, referent, reloc->addend, &route.destination);
    if (!route.is_defined)
        return route;
    if (link->target->has_descriptors) {
        route.loses_toc = referent.flags & NEEDS_PLT;
        if (!route.loses_toc)
            route.destination =
                ppc64_code_address(link, referent_section(link, file, reloc->symbol), route.destination);
    } else if (referent.flags & NEEDS_PLT) {
        route.loses_toc = has_toc;
        route.destination += has_toc ? PPC_CALL_STUB_OFFSET : 0;
        route.thunk = has_toc ? THUNK_NONE : THUNK_FAR;
    } else {
        unsigned entry = entry_kind(link, file, reloc->symbol);
        route.loses_toc = has_toc && entry == ENTRY_CHANGES_TOC;
        route.destination += has_toc && entry > ENTRY_CHANGES_TOC ? 1U << entry : 0;
        route.thunk = route.loses_toc                         ? THUNK_SAVING
                      : !has_toc && entry > ENTRY_CHANGES_TOC ? THUNK_FAR
                                                              : THUNK_NONE;
    }
    // A stub starts by saving r2. After a tail call that would be over what the caller's caller has saved.
    if (route.loses_toc && (referent.flags & NEEDS_PLT) && !is_call(link, site))
        route.destination += 4;
    // The routines that save registers take arguments in those that a thunk uses.
    const InputSection *routines = link_synthetic(link, SYNTHETIC_ROUTINES);
    if (!route.thunk && !fits_signed(route.destination - (site.run->address + site.offset), BRANCH_BITS) &&
        route.destination - synthetic_address(link, SYNTHETIC_ROUTINES) >= routines->size)
        route.thunk = THUNK_FAR;
    return route;
}

static ThunkNeed need_of(RelocSite site, Route route)
{
    return (ThunkNeed){route.destination,
                       site.reloc->type == R_PPC64_REL14 ? 1U << 15 : 1U << (BRANCH_BITS - 1), route.thunk};
}

static bool find_need(const Link *link, RelocSite site, Referent referent, ThunkNeed *need)
{
    Route route = find_route(link, site, referent);
    *need = need_of(site, route);
    return route.thunk != THUNK_NONE;
}

// A compiler leaves a no-op after every call that may change r2. It may leave none after a call within its
// own file, and the start-up code never comes back.
static void restore_toc(const Link *link, Worker *worker, RelocSite site, Referent referent)
{
    bool big_endian = link->form.big_endian;
    uint32_t restore = PPC(PPC_LD, 2, 1, toc_save_offset(link));
    uint64_t next =
        site_has_room(site, 0, 8) ? load_uint(site.run->input + site.offset + 4, 4, big_endian) : 0;
    bool is_own = (referent.flags & NEEDS_PLT) && (referent.flags & IS_DEFINED) &&
                  (!(referent.flags & IS_PREEMPTIBLE) ||
                   site.run->file->symbols[site.reloc->symbol].section != SHN_UNDEF);
    if (is_call(link, site) && (next == PPC_NOP || next == restore))
        EMIT(link, site.run->output + site.offset + 4, restore);
    else if (!is_own &&
             !starts_with(file_symbol_name(site.run->file, site.reloc->symbol), "__libc_start_main"))
        report_reloc(link, worker, site.run, site.reloc,
                     "lacks the no-op that restores the TOC pointer; recompile with -fPIC");
}

bool ppc64_route_branch(const Link *link, Worker *worker, RelocSite site, Referent referent,
                        uint64_t *distance)
{
    Route route = find_route(link, site, referent);
    ThunkNeed need = need_of(site, route);
    if (!route.is_defined) {
        EMIT(link, site.run->output + site.offset, PPC_NOP);
        return false;
    }
    if (route.thunk && !find_thunk(link, site, &need, &route.destination)) {
        report_reloc(link, worker, site.run, site.reloc,
                     "is out of range: it needs a thunk, and no place for one is in reach");
        return false;
    }
    if (route.loses_toc)
        restore_toc(link, worker, site, referent);
    *distance = route.destination - (site.run->address + site.offset);
    return true;
}

// It leaves the destination in r12, as a global entry needs, and keeps the static chain in r11.
static bool write_thunk(const Link *link, uint8_t kind, uint8_t *code, uint64_t address, uint64_t destination)
{
    if (kind == THUNK_SAVING) {
        EMIT(link, code, PPC(PPC_STD, 2, 1, toc_save_offset(link)));
        code += 4;
        address += 4;
    }
    uint64_t distance = destination - (address + 8);
    EMIT(link, code, PPC_MFLR(0), PPC_CALL_NEXT, PPC_MFLR(12), PPC_MTLR(0),
         PPC(PPC_ADDIS, 12, 12, high_adjusted(distance)), PPC(PPC_ADDI, 12, 12, distance), PPC_MTCTR(12),
         PPC_BCTR);
    return fits_two_halves(distance);
}

const ThunkHooks ppc64_thunks = {.kinds = thunk_kinds, .find_need = find_need, .write = write_thunk};
