// The relocations that input sections leave for the loader.
//
// .rela.dyn holds the GOT's relative ones, the files' relative ones, the files' symbolic ones, and then
// the rest of the GOT's. With -z pack-relative-relocs the files' aligned relative ones go to .relr.dyn
// instead. Each input section is packed on its own, so that the size is known before layout.
#pragma once

#include "elf/synthetic/tally.h"

// Sets the file's three shares. Any thread.
void tally_dynamic_relocs(const Link *link, Worker *worker, const InputFile *file);

// Writes one of those shares.
void write_dynamic_relocs(const Link *link, Worker *worker, const InputFile *file, Share share, uint8_t *to);

// Calls `visit` for each relocation that one section leaves. For a relative one `symbol` is 0.
typedef void (*DynamicRelocVisitor)(void *context, uint64_t offset, uint32_t type, SymbolId symbol,
                                    uint64_t addend);
void visit_dynamic_relocs(const Link *link, Worker *worker, const InputSection *section,
                          DynamicRelocVisitor visit, void *context);

// A .ctors or .dtors runs from its end, so its words are reversed when it joins an array that does not.
bool is_reversed_array(const Link *link, const InputSection *section);
