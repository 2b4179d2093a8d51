// Relocatable objects. Everything here may run on any thread, one thread to a file.
#pragma once

#include "elf/target.h"

// Reads the headers and finds the symbol table.
bool object_open(const Link *link, Worker *worker, InputFile *file);

// Makes the file's InputSections, in one pass over its headers, and matches each with the script.
// `common_count` must be set. Leaves the signature of each COMDAT group as a symbol index.
bool object_read_sections(const Link *link, Worker *worker, InputFile *file);

static inline bool symbol_is_common(const Link *link, const ElfSymbol *symbol)
{
    return symbol->section == SHN_COMMON ||
           (symbol->section == SHN_X86_64_LCOMMON && link->target->machine == EM_X86_64);
}

// The space for the common symbol at `index`.
InputSection *object_common_section(const InputFile *file, uint32_t index);

// The name of a local symbol; for a section symbol, that of its section.
const char *object_local_name(const Link *link, const InputFile *file, uint32_t index);

// The header index of a group's member; the first is 1. The group's bounds are already checked.
static inline uint32_t group_member(const Link *link, const InputFile *file, const ElfSection *group,
                                    uint64_t position)
{
    return (uint32_t)load_uint(file->bytes.data + group->offset + 4 * position, 4, link->form.big_endian);
}
