// What objects and shared libraries have in common: the header, section table and symbol table.
// Functions that take a Worker report their errors and may run on any thread.
#pragma once

#include "elf/link.h"

typedef enum { CONTENT_ELF, CONTENT_ARCHIVE, CONTENT_BITCODE, CONTENT_TEXT, CONTENT_UNKNOWN } Content;

Content classify_content(Bytes bytes);

// False if the bytes do not start with a whole ELF header.
bool elf_peek_header(Bytes bytes, ElfForm *form, ElfHeader *header);
// Whether an ELF file is for the link's target. True for what cannot be read, which fails later.
bool elf_matches_target(const Link *link, Bytes bytes);

// Checks that the file is of this ELF type and for the link's target, and fills in its headers.
bool elf_read_headers(const Link *link, Worker *worker, InputFile *file, unsigned type);
// The index of the last section of this type, or 0.
uint32_t elf_find_section(const InputFile *file, uint32_t type);
bool elf_section_bytes(Worker *worker, const InputFile *file, uint32_t index, Bytes *bytes);
bool elf_string_table(Worker *worker, const InputFile *file, uint32_t index, Bytes *table);
// Fills in the file's symbols from the section at `index`, which may be 0 for none.
bool elf_read_symbols(const Link *link, Worker *worker, InputFile *file, uint32_t index);
