// The relocations that input sections leave for the loader.
//
// .rela.dyn holds the GOT's relative ones, the files' relative ones, the files' symbolic ones, and then
// the rest of the GOT's. With -z pack-relative-relocs the aligned relative ones go to .relr.dyn
// instead. The GOT and each input section are packed on their own, so that the size is known before layout.
#pragma once

#include "elf/reloc/policy.h"
#include "elf/synthetic/tally.h"

// How many of .rela.dyn's records are relative, and how many it has.
static inline uint64_t relative_reloc_count(const Link *link)
{
    return link->tables->got_relocs[GOT_RELOCS_RELATIVE] + link->tables->total[SHARE_RELATIVE_RELOCS];
}

static inline uint64_t eager_reloc_count(const Link *link)
{
    const uint64_t *got = link->tables->got_relocs;
    return relative_reloc_count(link) + got[GOT_RELOCS_SYMBOLIC] + got[GOT_RELOCS_OWN_IFUNC] +
           link->tables->total[SHARE_SYMBOLIC_RELOCS];
}

// Whether a word holds zero if a record of .rela.dyn gives it its value (--no-apply-dynamic-relocs).
static inline bool leaves_addends_out(const Link *link)
{
    return !link->options->apply_dynamic_relocs && link->target->has_addends;
}

// Zeroes those words in a section's finished bytes.
void clear_relocated_words(const Link *link, Worker *worker, const InputSection *section, uint8_t *bytes);

// Encodes rising offsets of words from `address` as RELR. Returns the number of words. `to` may be null.
uint64_t pack_offsets(const Link *link, uint64_t address, const uint64_t *offsets, uint64_t count,
                      uint8_t *to);

// Undoes the scan's count, for a section that leaves the link after it. One thread to a file.
void forget_dynamic_relocs(const Link *link, Worker *worker, InputSection *section);

// Sets the file's three shares. Any thread.
void tally_dynamic_relocs(const Link *link, Worker *worker, const InputFile *file);

// Writes one of those shares.
void write_dynamic_relocs(const Link *link, Worker *worker, const InputFile *file, Share share, uint8_t *to);

// What the scan decided for a relocation of a loaded section.
AddressAction dynamic_reloc_action(const Link *link, const InputSection *section, const ElfReloc *reloc);

// A .ctors or .dtors runs from its end, so its words are reversed when it joins an array that does not.
bool is_reversed_array(const Link *link, const InputSection *section);
