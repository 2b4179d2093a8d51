#include "elf/report/map_text.h"

void put_section_line(Printer *out, const InputSection *section, uint64_t address, uint64_t size)
{
    put_input_section(out, section_name(link_of(out), section), address, size, section->file);
}

const char *map_symbol_name(const Link *link, Arena *arena, SymbolId id)
{
    const Symbol *symbol = link_symbol(link, id);
    bool is_plain = !symbol->name[symbol->length] && (symbol->name[0] != '_' || !link->options->demangle);
    return is_plain ? symbol->name : symbol_display_name(link, arena, id);
}
