#include "pe/write/relocate.h"

#include "pe/arch/arm64.h"
#include "pe/arch/thunks.h"
#include "pe/diagnose/messages.h"
#include "pe/layout/groups.h"
#include "pe/resolve/referent.h"
#include "pe/resolve/symbols.h"

// One relocation, while it is applied.
typedef struct {
    const PeLink *link;
    const PeSection *section;
    const CoffReloc *reloc;
    uint8_t *place;
    uint64_t target, here;
} Site;

static int64_t addend_32(const Site *site)
{
    return (int32_t)load_le32(site->place);
}

static const PeSection *target_section(const Site *site)
{
    return pe_section_of(site->link, site->section->file, site->reloc->symbol);
}

// An absolute symbol counts as lying in a section at address 0.
static uint64_t offset_in_output(const Site *site)
{
    const PeSection *section = target_section(site);
    return section && section->output
               ? site->target - site->link->image.base - site->link->outputs.items[section->output - 1].rva
               : site->target;
}

// A program tests a weak function's address before it calls it, so the call need not reach null.
static bool is_branch_to_null(const Site *site, const PeRelocSpec *spec)
{
    enum { CALL = 0xe8, JUMP = 0xe9, ESCAPE = 0x0f, JUMP_IF = 0x80 };
    const uint8_t *place = site->place;
    uint32_t offset = site->reloc->offset;
    PeSymbolId id = site->section->file->globals[site->reloc->symbol];
    if (site->target || !id)
        return false;
    return pe_is_branch(spec) || pe_symbol(site->link, id)->kind == PE_SYMBOL_UNDEFINED ||
           (offset >= 1 && (place[-1] == CALL || place[-1] == JUMP)) ||
           (offset >= 2 && place[-2] == ESCAPE && (place[-1] & 0xf0) == JUMP_IF);
}

static const char *apply_branch(const Site *site, const PeRelocSpec *spec)
{
    int64_t addend = pe_branch_addend(spec->kind, site->place);
    uint64_t distance = site->target + (uint64_t)addend - site->here;
    uint64_t thunk = pe_branch_reaches(spec->kind, distance)
                         ? 0
                         : pe_find_thunk(site->link, site->section, site->reloc->symbol, addend);
    return pe_set_branch(spec->kind, site->place, thunk ? thunk - site->here : distance);
}

// Returns null, or what is wrong with the value.
ALWAYS_INLINE const char *apply(const Site *site, const PeRelocSpec *spec)
{
    const PeLink *link = site->link;
    uint64_t value;
    switch ((PeRelocKind)spec->kind) {
    case PE_RELOC_RELATIVE_32:
        value = site->target + (uint64_t)addend_32(site) - site->here - spec->bias;
        store_le32(site->place, value);
        return sign_extend(value, 32) == (int64_t)value || link->target->word_size == 4 ? NULL
                                                                                        : PE_OUT_OF_RANGE;
    case PE_RELOC_ADDRESS_64:
        store_uint(site->place, load_uint(site->place, 8, false) + site->target, 8, false);
        return NULL;
    case PE_RELOC_RVA:
        store_le32(site->place,
                   load_le32(site->place) + (site->target ? site->target - link->image.base : 0));
        return NULL;
    case PE_RELOC_SECTION_OFFSET:
        store_le32(site->place, load_le32(site->place) + offset_in_output(site));
        return NULL;
    case PE_RELOC_ADDRESS_32:
        value = site->target + (uint64_t)addend_32(site);
        store_le32(site->place, value);
        return link->target->word_size == 4 ||
                       site->target <= (spec->is_sign_extended ? INT32_MAX : UINT32_MAX) ||
                       site->section->group == PE_GROUP_DEBUG
                   ? NULL
                   : PE_OUT_OF_RANGE
                   "\n>>> hint: a 32-bit address needs a low --image-base, and --disable-dynamicbase";
    case PE_RELOC_RELATIVE_64:
        store_uint(site->place, load_uint(site->place, 8, false) + site->target - site->here - spec->bias, 8,
                   false);
        return NULL;
    case PE_RELOC_SECTION_NUMBER:
        value = target_section(site) ? target_section(site)->output : link->outputs.count + 1;
        store_uint(site->place, load_uint(site->place, 2, false) + value, 2, false);
        return NULL;
    case PE_RELOC_BRANCH_26:
    case PE_RELOC_BRANCH_19:
    case PE_RELOC_BRANCH_14:
        return apply_branch(site, spec);
    case PE_RELOC_ADD_SECTION_LOW:
    case PE_RELOC_ADD_SECTION_HIGH:
    case PE_RELOC_LOAD_SECTION_LOW:
        return pe_set_arm64_operand(spec->kind, site->place, offset_in_output(site), site->here);
    case PE_RELOC_PAGE:
    case PE_RELOC_NEAR:
    case PE_RELOC_ADD_PAGE_OFFSET:
    case PE_RELOC_LOAD_PAGE_OFFSET:
        return pe_set_arm64_operand(spec->kind, site->place, site->target, site->here);
    case PE_RELOC_UNKNOWN:
    case PE_RELOC_NOTHING:
        break;
    }
    return NULL;
}

// GNU compilers leave tables behind, such as those of a switch, for the copies of a function that lose. These
// use local symbols: data that names a global needs it. In the old forms of DWARF's lists, two zeros are the
// end.
static void apply_to_missing(Worker *worker, const Site *site, const PeRelocSpec *spec)
{
    const PeSection *section = site->section;
    if (spec->kind == PE_RELOC_NOTHING)
        return;
    bool is_description = section->group == PE_GROUP_DEBUG || section->group == PE_GROUP_PDATA ||
                          section->group == PE_GROUP_EH_FRAME;
    if (section->group <= PE_GROUP_FINI || (!is_description && section->file->globals[site->reloc->symbol]))
        pe_report_reloc(site->link, worker, section, site->reloc, "refers to a section that was discarded");
    bool is_list = section->group == PE_GROUP_DEBUG &&
                   (same_text(section->name, ".debug_ranges") || same_text(section->name, ".debug_loc"));
    store_uint(site->place, is_list, spec->size, false);
}

void pe_write_section(const PeLink *link, Worker *worker, const PeSection *section, uint8_t *to)
{
    const PeFile *file = section->file;
    const PeTarget *target = link->target;
    uint64_t start = link->image.base + section->rva;
    if (section->bytes)
        memcpy(to, section->bytes, section->size);
    else
        memset(to, 0, section->size);
    for (uint32_t i = 0; i < section->reloc_count; i++) {
        const CoffReloc *reloc = &section->relocs[i];
        const PeRelocSpec *spec = pe_reloc_spec(target, reloc->type);
        if (UNLIKELY(spec->kind == PE_RELOC_UNKNOWN || !pe_reloc_is_sound(section, reloc, spec))) {
            pe_file_error(worker, file,
                          spec->kind
                              ? "damaged: in %s, a relocation of type %u has an invalid offset or symbol"
                              : "%s has a relocation of the unknown type %u",
                          section->name, reloc->type);
            return;
        }
        Site site = {link,
                     section,
                     reloc,
                     to + reloc->offset,
                     pe_address_of(link, file, reloc->symbol),
                     start + reloc->offset};
        if (UNLIKELY(site.target == PE_NO_ADDRESS)) {
            Site copy = site;
            apply_to_missing(worker, &copy, spec);
            continue;
        }
        const char *problem = apply(&site, spec);
        if (UNLIKELY(problem) && !is_branch_to_null(&site, spec))
            pe_report_reloc(link, worker, section, reloc, problem);
    }
    if (UNLIKELY(section->thunks))
        pe_write_thunks(link, section, to);
}
