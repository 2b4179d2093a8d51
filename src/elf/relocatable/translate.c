// What a kept relocation refers to, in the output's terms.
#include "elf/relocatable/kept.h"

#include "elf/input/object.h"
#include "elf/reloc/referent.h"

static void count_from_section(const Link *link, const InputSection *section, const ElfSymbol *symbol,
                               ElfReloc *reloc)
{
    // With a section symbol it is the addend that says which piece of a merged section is meant.
    uint64_t addend = (uint64_t)reloc->addend;
    uint64_t selector = elf_symbol_type(symbol) == STT_SECTION ? addend : 0;
    uint64_t address = address_in_section(link, section, symbol->value + selector) - selector;
    reloc->symbol = section_symbol_number(link, section->output);
    reloc->addend = (int64_t)(address + addend - link->outputs.items[section->output]->address);
}

// The group's member of this name, if it has one.
static const InputSection *member_named(const Link *link, const InputFile *file, const Group *group,
                                        const char *name)
{
    const ElfSection *header = &file->headers[group->header];
    for (uint64_t i = 1; group->is_comdat && header->type == SHT_GROUP && i < header->size / 4; i++) {
        const InputSection *member = file_section(file, group_member(link, file, header, i));
        if (member && same_text(section_name(link, member), name))
            return member;
    }
    return NULL;
}

// Debug data that lost its COMDAT contest, such as .debug_macro's, is found in the group that won.
static const InputSection *kept_copy(const Link *link, const InputFile *file, const InputSection *lost)
{
    if (!(lost->traits & TRAIT_LOST_CONTEST) || (lost->flags & SHF_ALLOC))
        return NULL;
    const char *name = section_name(link, lost);
    VEC_EACH (group, &file->groups) {
        if (member_named(link, file, group, name) != lost)
            continue;
        const InputFile *winner = link->files[~RELAXED(link_symbol(link, group->signature)->group)];
        VEC_EACH (rival, &winner->groups) {
            const InputSection *kept =
                rival->signature == group->signature ? member_named(link, winner, rival, name) : NULL;
            if (kept && section_is_live(kept) && kept->size == lost->size)
                return kept;
        }
    }
    return NULL;
}

bool translate_reference(const Link *link, const InputFile *file, ElfReloc *reloc)
{
    const KeptRelocs *kept = link->kept_relocs;
    uint32_t index = reloc->symbol;
    if (index >= file->first_global) {
        SymbolId id = file_global(file, index);
        reloc->symbol = kept->global_numbers[id];
        return reloc->symbol || !(RELAXED(link->bindings[id].flags) & IS_DISCARDED);
    }
    reloc->symbol = kept->local_numbers[file->id][index];
    if (reloc->symbol)
        return true;
    const ElfSymbol *symbol = &file->symbols[index];
    const InputSection *section = symbol_section(link, file, index);
    if (!section) {
        if (symbol->section == SHN_ABS)
            reloc->addend = (int64_t)((uint64_t)reloc->addend + symbol->value);
        return symbol->section == SHN_ABS || symbol->section == SHN_UNDEF;
    }
    if (!section_is_live(section))
        section = kept_copy(link, file, section);
    if (section)
        count_from_section(link, section, symbol, reloc);
    return section != NULL;
}
