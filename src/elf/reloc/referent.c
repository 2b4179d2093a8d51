#include "elf/reloc/referent.h"

#include "elf/input/object.h"

bool describes_folded_code(const Link *link, const InputSection *from, uint32_t index)
{
    const InputSection *target = symbol_section(link, link->files[from->file], index);
    return target && RELAXED(target->state) == SECTION_FOLDED && (target->flags & SHF_EXECINSTR) &&
           (from->traits & TRAIT_DEBUG) && !starts_with(section_name(link, from), ".debug_line");
}

uint64_t referent_size(const Link *link, const InputFile *file, uint32_t index)
{
    const ElfSymbol *symbol = &file->symbols[index];
    if (index >= file->first_global) {
        const InputSection *section = link->defining_sections[file_global(file, index)];
        symbol = symbol_definition(link, file_global(file, index), &file);
        return section && section->kind == SECTION_COMMON ? section->size : symbol ? symbol->size : 0;
    }
    const InputSection *section = symbol_section(link, file, index);
    return section && elf_symbol_type(symbol) == STT_SECTION ? section->size : symbol->size;
}

// The place of a section in its group, from 1; or 0 if it is not a member.
static uint64_t position_in_group(const Link *link, const InputFile *file, const Group *group,
                                  uint32_t header)
{
    const ElfSection *table = &file->headers[group->header];
    for (uint64_t position = 1; table->type == SHT_GROUP && position < table->size / 4; position++)
        if (group_member(link, file, table, position) == header)
            return position;
    return 0;
}

static const InputSection *matching_member(const Link *link, const InputSection *lost, SymbolId signature,
                                           uint64_t position)
{
    const InputFile *winner = link->files[~RELAXED(link_symbol(link, signature)->group)];
    VEC_EACH (group, &winner->groups) {
        const ElfSection *table = &winner->headers[group->header];
        if (!group->is_comdat || group->signature != signature || table->type != SHT_GROUP ||
            position >= table->size / 4)
            continue;
        const InputSection *kept = file_section(winner, group_member(link, winner, table, position));
        if (kept && section_is_live(kept) && kept->size == lost->size &&
            same_text(section_name(link, kept), section_name(link, lost)))
            return kept;
    }
    return NULL;
}

const InputSection *kept_copy_of(const Link *link, const InputFile *file, const InputSection *lost)
{
    if (!(lost->traits & TRAIT_LOST_CONTEST) || (lost->flags & SHF_ALLOC))
        return NULL;
    const Group *group = &file->groups.items[lost->detail];
    uint64_t position = position_in_group(link, file, group, lost->index);
    return position ? matching_member(link, lost, group->signature, position) : NULL;
}

bool find_kept_copy(const Link *link, const InputFile *file, uint32_t index, uint64_t *address)
{
    const InputSection *lost = index < file->first_global ? symbol_section(link, file, index) : NULL;
    const InputSection *kept = lost ? kept_copy_of(link, file, lost) : NULL;
    if (kept)
        *address = address_in_section(link, kept, file->symbols[index].value);
    return kept != NULL;
}
