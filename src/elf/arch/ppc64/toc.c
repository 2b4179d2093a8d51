// Cheaper uses of the TOC. Code reaches an offset from the TOC pointer in two steps, which may lie far apart:
//
//     addis r9, r2, X@toc@ha
//     ld    r3, X@toc@l(r9)
//
// If X is an entry of .toc that holds an address in this output, the pair can compute that address, with
// addi for ld. And if the high half is zero, addis can go, and the second step start from r2.
//
// Each instruction is rewritten on its own, so all that use an offset must come to the same answer. A survey
// of each object first rules out whatever is used in another way. Entries stay in .toc even if unused.
#include "elf/arch/ppc64/ppc64.h"

#include "base/pool.h"
#include "elf/input/contents.h"

#define TOC_REGISTER 2
#define ENTRY_SIZE 8

typedef struct {
    uint32_t symbol; // 0 if the entry must be loaded
    int64_t addend;
} TocEntry;

typedef struct {
    bool is_regular; // all its halves are in the instructions that compilers use
    const InputSection *section;
    TocEntry *entries;
} ObjectToc;

static ObjectToc *toc_of(const Link *link, FileId file)
{
    return &((ObjectToc *)link->machine->own)[file];
}

// The place in .toc that a relocation names, or something past its end.
static uint64_t offset_in_toc(const Link *link, const ObjectToc *toc, const InputFile *file,
                              const ElfReloc *reloc)
{
    if (!toc->section || reloc->symbol >= file->first_global ||
        symbol_section(link, file, reloc->symbol) != toc->section)
        return UINT64_MAX;
    return file->symbols[reloc->symbol].value + (uint64_t)reloc->addend;
}

static bool is_entry(const ObjectToc *toc, uint64_t offset)
{
    return toc->section && offset < toc->section->size;
}

// A 16-bit field's relocation points at its own half of the instruction.
static uint64_t instruction_offset(const Link *link, uint64_t field_offset)
{
    return field_offset - (link->form.big_endian ? 2 : 0);
}

// Whether it only adds its operand to a base register, which it leaves alone.
static bool can_change_base(uint32_t instruction)
{
    uint32_t opcode = ppc_opcode(instruction);
    bool updates = instruction & 1;
    return ppc_ra(instruction) != 0 &&
           (opcode == PPC_ADDI || is_plain_access(instruction) || opcode == PPC_LXSD || opcode == PPC_STXSD ||
            ((opcode == PPC_LD || opcode == PPC_STD) && !updates));
}

// ---- The survey ----

static void read_entries(const Link *link, Worker *worker, const InputFile *file, ObjectToc *toc)
{
    const InputSection *section = toc->section;
    toc->entries = NEW_ARRAY(&worker->arena, TocEntry, section->size / ENTRY_SIZE + 1);
    const ElfReloc *relocs = section_relocs(link, worker, section, section->data, section->size);
    for (const ElfReloc *reloc = relocs; reloc < relocs + section->reloc_count; reloc++)
        if (reloc->type == R_PPC64_ADDR64 && is_entry(toc, reloc->offset) &&
            reloc->offset % ENTRY_SIZE == 0 && reloc->symbol < file->symbol_count)
            toc->entries[reloc->offset / ENTRY_SIZE] = (TocEntry){reloc->symbol, reloc->addend};
}

static void survey_section(const Link *link, Worker *worker, const InputFile *file, ObjectToc *toc,
                           const InputSection *section)
{
    const ElfReloc *relocs = section_relocs(link, worker, section, section->data, section->size);
    for (const ElfReloc *reloc = relocs; reloc < relocs + section->reloc_count; reloc++) {
        uint32_t type = reloc->type;
        uint64_t at = instruction_offset(link, reloc->offset);
        uint32_t instruction =
            (section->flags & SHF_EXECINSTR) && section->data && range_fits(at, 4, section->size)
                ? load_instruction(link, section->data + at)
                : 0;
        if (type == R_PPC64_TOC16_HA)
            toc->is_regular &= ppc_opcode(instruction) == PPC_ADDIS && ppc_ra(instruction) == TOC_REGISTER;
        else if (type == R_PPC64_TOC16_LO || type == R_PPC64_TOC16_LO_DS)
            toc->is_regular &= can_change_base(instruction);
        else if (type == R_PPC64_TOC16_HI)
            toc->is_regular = false;

        uint64_t offset = offset_in_toc(link, toc, file, reloc);
        bool only_loads = offset % ENTRY_SIZE == 0 &&
                          (type == R_PPC64_TOC16_HA ||
                           ((type == R_PPC64_TOC16_LO_DS || type == R_PPC64_TOC16_DS) && is_ld(instruction)));
        if (is_entry(toc, offset) && !only_loads)
            toc->entries[offset / ENTRY_SIZE].symbol = 0;
    }
}

static bool is_relocated(const InputSection *section)
{
    return section_is_live(section) && (section->flags & SHF_ALLOC) && section->reloc_count;
}

static void survey_object(void *context, Worker *worker, uint32_t index)
{
    const Link *link = context;
    const InputFile *file = link->objects.items[index];
    ObjectToc *toc = toc_of(link, file->id);
    for (uint32_t i = 0; i < file->section_count && !toc->section; i++)
        if (is_relocated(&file->sections[i]) && file->sections[i].data &&
            same_text(section_name(link, &file->sections[i]), ".toc"))
            toc->section = &file->sections[i];
    // Other objects could write to an entry that has a global name.
    for (uint32_t i = file->first_global; i < file->symbol_count && toc->section; i++)
        if (symbol_section(link, file, i) == toc->section)
            toc->section = NULL;
    if (toc->section)
        read_entries(link, worker, file, toc);
    toc->is_regular = true;
    for (uint32_t i = 0; i < file->section_count; i++)
        if (is_relocated(&file->sections[i]))
            survey_section(link, worker, file, toc, &file->sections[i]);
}

void ppc64_survey_tocs(Link *link)
{
    link->machine->own = NEW_ARRAY(link->arena, ObjectToc, link->file_count);
    if (!link->options->no_toc_optimize && link->options->relax && !link->options->emit_relocs)
        parallel_for(link->worker, "survey the TOC", link->objects.count, survey_object, link);
}

// ---- Rewriting ----

// Whether the relocation names an entry whose contents the code can compute.
static bool find_direct_offset(const Link *link, const ObjectToc *toc, RelocSite site, uint64_t *offset)
{
    uint64_t place = offset_in_toc(link, toc, site.run->file, site.reloc);
    const TocEntry *entry = is_entry(toc, place) ? &toc->entries[place / ENTRY_SIZE] : NULL;
    if (!entry || !entry->symbol)
        return false;
    Referent referent = find_referent(link, site.run->file, entry->symbol, entry->addend);
    uint64_t direct = referent.address + (uint64_t)entry->addend - got_origin(link);
    if (!may_bypass_got(link, referent.flags) || !fits_two_halves(direct))
        return false;
    *offset = direct;
    return true;
}

bool ppc64_optimise_toc_use(const Link *link, RelocSite site, uint64_t *offset)
{
    const ObjectToc *toc = toc_of(link, site.run->file->id);
    uint64_t at = instruction_offset(link, site.offset);
    if (!toc->is_regular || !range_fits(at, 4, site.run->size))
        return true;
    uint8_t *code = site.run->output + at;
    bool is_direct = find_direct_offset(link, toc, site, offset), is_near = fits_signed(*offset, 16);
    if (site.reloc->type == R_PPC64_TOC16_HA) {
        if (is_near)
            EMIT(link, code, PPC_NOP);
        return !is_near;
    }
    uint32_t old = load_instruction(link, code), base = is_near ? TOC_REGISTER : ppc_ra(old);
    EMIT(link, code,
         is_direct ? PPC(PPC_ADDI, ppc_rt(old), base, *offset)
                   : PPC(ppc_opcode(old), ppc_rt(old), base, old));
    return !is_direct;
}
