// The internal file, which holds the sections that the linker makes. Worker 0.
#pragma once

#include "pe/arch/target.h"
#include "pe/layout/groups.h"

void pe_add_internal_file(PeLink *link);

// A live, empty section.
PeSection *pe_new_section(PeLink *link, PeGroup group, const char *name, uint32_t alignment);
// One of this size whose bytes are zeros until they are filled in.
PeSection *pe_new_table(PeLink *link, PeGroup group, const char *name, uint32_t alignment, uint32_t size);

static inline uint8_t *pe_table_bytes(const PeSection *table)
{
    return (uint8_t *)table->bytes;
}

// A section that grows. It is whole after every call.
typedef struct {
    PeLink *link;
    PeSection *section;
    TextBuffer bytes;
    VEC(CoffReloc) relocs;
} PeBuilder;

PeBuilder *pe_new_builder(PeLink *link, PeGroup group, const char *name, uint32_t alignment);
// A symbol for the place at which the next bytes will go.
PeSymbolId pe_here(PeBuilder *builder);

void pe_put_bytes(PeBuilder *builder, const void *bytes, size_t size);
void pe_put_number(PeBuilder *builder, uint64_t value, unsigned size);
// With its NUL, and another if that makes the size even.
void pe_put_text(PeBuilder *builder, const char *text);
void pe_put_address(PeBuilder *builder, PeSymbolId target, uint64_t addend);
void pe_put_rva(PeBuilder *builder, PeSymbolId target, uint32_t addend);
void pe_put_code(PeBuilder *builder, const PeCode *code, PeSymbolId first, PeSymbolId second);
