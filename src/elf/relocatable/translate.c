// What a kept relocation refers to, in the output's terms.
#include "elf/relocatable/kept.h"

#include "elf/arch/shrink.h"

static void count_from_section(const Link *link, const InputSection *section, const ElfSymbol *symbol,
                               ElfReloc *reloc)
{
    // With a section symbol it is the addend that says which piece of a merged section is meant.
    uint64_t addend = (uint64_t)reloc->addend;
    uint64_t selector = elf_symbol_type(symbol) == STT_SECTION ? addend : 0;
    uint64_t address = address_in_section(link, section, symbol->value + selector) - selector;
    reloc->symbol = section_symbol_number(link, section->output);
    // An alignment's addend is no offset.
    if (!link->target->shrink || reloc->type != link->target->shrink->align_type)
        reloc->addend = (int64_t)(address + addend - link->outputs.items[section->output]->address);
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
    if (!section_has_address(section))
        section = kept_copy_of(link, file, section);
    if (section)
        count_from_section(link, section, symbol, reloc);
    return section != NULL;
}
