// Relocations that are kept in the output, as -r and --emit-relocs both ask, and the symbols that they name.
//
// .symtab then starts with a symbol for each section and one for each group that has no other signature.
// A relocation keeps its symbol if that is in the table, and otherwise counts from the section's.
#pragma once

#include "elf/reloc/reloc.h"
#include "elf/write/parts.h"

typedef struct OutputGroup OutputGroup;

struct KeptRelocs {
    VEC(OutputGroup *) groups; // their sections follow the null one in Link.outputs
    uint32_t section_end;      // the outputs between the groups and this have section symbols
    uint32_t signature_count;
    uint32_t **local_numbers; // by FileId and then by the file's index: the index in .symtab, or 0
    uint32_t *global_numbers; // by SymbolId, likewise
    uint32_t *reloc_sections; // by output: the index of its relocation section, or 0
};

static inline bool keeps_relocations(const Link *link)
{
    return link_is_relocatable(link) || link->options->emit_relocs;
}

// numbering.c

// For each of a file's local symbols, whether a loaded section's relocation names it. Any thread.
const bool *find_needed_locals(const Link *link, Worker *worker, const InputFile *file);

// How many entries of .symtab lie between the null one and those of the files.
uint32_t leading_symbol_count(const Link *link);
uint32_t section_symbol_number(const Link *link, uint32_t output);

// After layout: fills in the symbols' numbers.
void number_symbols(Link *link);

// Writes the leading symbols. `indices` is .symtab_shndx, or null. Their names are added to `names`,
// which must be the last section so far.
void add_leading_symbols(Link *link, PartList *parts, const OutputSection *table,
                         const OutputSection *indices, OutputSection *names);

// translate.c

// Gives the relocation the output's symbol number, and the addend that goes with it. False if what it
// refers to is not in the output. The symbol index must be in range.
bool translate_reference(const Link *link, const InputFile *file, ElfReloc *reloc);

// relaxed.c

// For --emit-relocs: makes `records` describe the code that the run's relocation at `position` was
// relaxed to. The first starts as a copy of that one. Returns how many the code sequence has: 1 or 2.
uint32_t describe_relaxation(const Link *link, Worker *worker, const RelocRun *run, uint32_t position,
                             ElfReloc *records);

// records.c

// Appends a relocation section for each output section that needs one, and fills in the groups.
void add_kept_relocations(Link *link, PartList *parts);
