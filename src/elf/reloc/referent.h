// What a relocation's symbol comes to, once addresses are assigned.
#pragma once

#include "elf/reloc/policy.h"
#include "elf/select/merge.h"

typedef struct {
    uint64_t address; // 0 if it is undefined or discarded
    uint32_t flags;
    uint32_t slots;
} Referent;

// The address of an offset in a live section.
static inline uint64_t address_in_section(const Link *link, const InputSection *section, uint64_t offset)
{
    return UNLIKELY(section->kind == SECTION_MERGE) ? merged_address(link, section, offset)
                                                    : section_address(link, section) + offset;
}

ALWAYS_INLINE Referent binding_referent(const Binding *binding)
{
    return (Referent){binding->address, RELAXED(binding->flags), binding->slots};
}

// The index is in range. The caller adds the addend to the address, as for any other symbol.
ALWAYS_INLINE Referent find_referent(const Link *link, const InputFile *file, uint32_t index, int64_t addend)
{
    if (index >= file->first_global)
        return binding_referent(&link->bindings[file_global(file, index)]);
    const Binding *locals = RELAXED(file->locals);
    if (UNLIKELY(locals && locals[index].slots))
        return binding_referent(&locals[index]);

    const ElfSymbol *symbol = &file->symbols[index];
    const InputSection *section = symbol_section(link, file, index);
    uint32_t flags = local_symbol_flags(symbol, section);
    if (UNLIKELY(!section))
        return (Referent){flags & IS_DEFINED ? symbol->value : 0, flags};
    if (UNLIKELY(!section_has_address(section)))
        return (Referent){0, IS_DISCARDED};
    if (LIKELY(section->kind != SECTION_MERGE))
        return (Referent){section_address(link, section) + symbol->value, flags};
    // With a section symbol it is the addend that says which piece is meant.
    uint64_t selector = elf_symbol_type(symbol) == STT_SECTION ? (uint64_t)addend : 0;
    return (Referent){merged_address(link, section, symbol->value + selector) - selector, flags};
}

// Whether this is a reference from debug data to code that is folded. It counts as dead, since units that
// claim the same addresses mislead debuggers. Line tables keep theirs, so that breakpoints can be set.
bool describes_folded_code(const Link *link, const InputSection *from, uint32_t index);

// For TERM_SIZE.
uint64_t referent_size(const Link *link, const InputFile *file, uint32_t index);

// For a section that is not loaded and refers to a local symbol of a losing COMDAT group that is not
// loaded either, as .debug_macro does: the same place in the group that won. False if there is none.
bool find_kept_copy(const Link *link, const InputFile *file, uint32_t index, uint64_t *address);
// The same for a whole section. Null if there is none.
const InputSection *kept_copy_of(const Link *link, const InputFile *file, const InputSection *lost);
