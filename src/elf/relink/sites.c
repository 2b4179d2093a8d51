// Patching the fields of untouched files that hold the address of a symbol that moved.
#include "elf/relink/relink.h"

#include "elf/reloc/reloc.h"

static bool add_distance(PatchFile *output, Site site, uint64_t distance)
{
    SiteKind kind = site_kind(site);
    unsigned size = kind == SITE_64 ? 8 : 4;
    uint64_t old = patch_load(output, site_offset(site), size);
    uint64_t value = (kind == SITE_SIGNED_32 ? (uint64_t)sign_extend(old, 32) : old) + distance;
    patch_store(output, site_offset(site), value, size);
    return kind == SITE_64 || (kind == SITE_SIGNED_32 ? fits_signed(value, 32) : value <= UINT32_MAX);
}

static const OutputSection *loaded_section_at(const Link *link, uint64_t file_offset)
{
    VEC_EACH (output, &link->outputs)
        if (((*output)->flags & SHF_ALLOC) && (*output)->type != SHT_NOBITS &&
            file_offset - (*output)->file_offset < (*output)->size)
            return *output;
    return NULL;
}

// The architecture's own code relocates the instruction again, as if it were a file to itself. So ranges
// and alignments are checked, and a pair that was fused for the old address comes apart. `link` has the
// symbol's binding as its only one.
static bool relocate_instruction(Relink *relink, const Link *link, Site site, uint64_t original)
{
    const OutputSection *output = loaded_section_at(link, site_offset(site));
    if (!output)
        return false;
    uint8_t input[4], code[4];
    store_le32(input, original);
    memcpy(code, input, sizeof code);
    InputFile file = {.path = "", .symbols = &(ElfSymbol){0}, .symbol_count = 1, .globals = &(SymbolId){0}};
    InputSection section = {.file = link->internal->id, .flags = (uint16_t)output->flags};
    ElfReloc reloc = {.type = site_reloc_type(site), .addend = sign_extend(original >> 32, 32)};
    link->target->relocs->apply(link, relink->worker,
                                &(RelocRun){&file, &section, &reloc, 1, input, 0, sizeof code, code,
                                            output->address + (site_offset(site) - output->file_offset)});
    patch_write(&relink->output, site_offset(site), code, sizeof code);
    return true;
}

static bool patch_sites(Relink *relink, const Subject *subject, const Site *sites, uint32_t count,
                        const Link *alone)
{
    uint64_t distance = subject->address - symbol_of(relink, subject)->address;
    for (uint32_t i = 0; i < count; i++) {
        Site site = sites[i];
        if (site_kind(site) != SITE_INSTRUCTION
                ? !add_distance(&relink->output, site, distance)
                : ++i == count || !relocate_instruction(relink, alone, site, sites[i]))
            return false;
    }
    return true;
}

void patch_uses(Relink *relink, const Subject *subject)
{
    State *state = &relink->state;
    const StoredSymbol *symbol = symbol_of(relink, subject);
    if (subject->address == symbol->address || subject->changes_class)
        return;

    Link alone = *relink->link;
    alone.bindings = subject->binding;
    MENTIONS_EACH(walk, state, symbol)
    {
        const Mention *mention = walk.mention;
        if (!(mention->flags & MENTION_USES) || is_participant(relink, mention->file))
            continue;
        Bytes sites = state_blob(state, stored_file(state, mention->file)->sites);
        if ((mention->flags & MENTION_IS_RIGID) ||
            !range_fits(mention->first_site, mention->site_count, sites.size / sizeof(Site)) ||
            !patch_sites(relink, subject, (const Site *)(const void *)sites.data + mention->first_site,
                         mention->site_count, &alone)) {
            give_up(relink, "%s has a reference that cannot be patched, or is out of reach",
                    stored_file_name(relink, mention->file));
            return;
        }
    }
}
