// An input section's bytes and relocations, in the working form. Any thread may call these.
#pragma once

#include "elf/target.h"

// Takes the size and alignment from a compressed section's header. Returns what is wrong, or null.
const char *read_compression_header(const Link *link, const ElfSection *header, InputSection *section,
                                    uint64_t *alignment);

// Inflates a section with TRAIT_COMPRESSED into `to`, which has room for its size.
bool section_inflate(const Link *link, Worker *worker, const InputSection *section, uint8_t *to);

const ElfReloc *decode_relocs(const Link *link, Worker *worker, const InputSection *section,
                              const uint8_t *contents, uint64_t size);

// The section's `reloc_count` relocations. They are valid until this worker's next call. REL addends
// are read from `contents`. Offsets and symbol indices are not checked yet.
static inline const ElfReloc *section_relocs(const Link *link, Worker *worker, const InputSection *section,
                                             const uint8_t *contents, uint64_t size)
{
    if (LIKELY(elf_form_is_native(link->form) && link->target->has_addends))
        return (const ElfReloc *)section->relocs;
    return decode_relocs(link, worker, section, contents, size);
}
