// .symtab and .strtab. A file's slice of the locals holds its own, and then its globals that are hidden.
#pragma once

#include "elf/synthetic/tally.h"

// A symbol as the output has it, without its name.
typedef struct {
    ElfSymbol entry;
    uint32_t output; // the index of its section, which `entry` holds only if it fits; 0 for none
} OutputSymbol;

// After layout. For .symtab and .dynsym alike.
OutputSymbol describe_owned_symbol(const Link *link, const InputFile *file, const OwnedSymbol *owned);

// The name as its file spells it, with any version.
Bytes owned_symbol_name(const Link *link, const InputFile *file, const OwnedSymbol *owned);

// Which part of .symtab lists a global with these flags, if any.
#define SHARE_OMITTED SHARE_COUNT
Share global_symbol_share(const Link *link, uint32_t flags);

// Any thread, one to a file.
void tally_local_symbols(const Link *link, Worker *worker, const InputFile *file);
void tally_global_symbol(const Link *link, const InputFile *file, const OwnedSymbol *owned, uint32_t flags);

// Whether a local symbol is only for the assembler's use. For LoongArch, GNU's names its own "L0\1".
static inline bool is_temporary_label(const char *name)
{
    return name[0] == '.' ? name[1] == 'L' : name[0] == 'L' && name[1] == '0' && name[2] == '\1';
}

// After layout: adds a local symbol, unless options strip those. Its name may be null.
// The second must follow the last of them.
void add_made_symbol(Link *link, const char *name, uint8_t type, uint32_t output, uint64_t address,
                     uint64_t size);
void count_made_symbols(Link *link);
// One for each loaded section, on the targets where GNU ld has them: all but x86.
void add_section_symbols(Link *link);

// These write a file's share: of .symtab, of .symtab_shndx, and of .strtab.
void write_symbols(const Link *link, Worker *worker, const InputFile *file, Share share, uint8_t *to);
void write_symbol_sections(const Link *link, Worker *worker, const InputFile *file, Share share, uint8_t *to);
void write_symbol_names(const Link *link, Worker *worker, const InputFile *file, Share share, uint8_t *to);
