// What the state keeps about one object, worked out in the same way by a full link and by a relink.
// Any thread, one to a file.
#pragma once

#include "elf/relink/state.h"

typedef struct {
    SymbolId symbol;
    uint32_t flags, first_site, site_count;
} FileMention;

typedef struct {
    const InputSection *section;
    uint64_t relocs;
} MovableSection;

typedef struct {
    VEC(FileMention) mentions; // one for each global, and then those of other signatures
    VEC(Site) sites;
    VEC(MovableSection) movable;
    const char *obstacle;
} FileRecord;

static inline uint64_t section_file_offset(const Link *link, const InputSection *section)
{
    return link->outputs.items[section->output]->file_offset + section->offset;
}

// Once the file's names are interned: lists its mentions, with their claims.
void record_mentions(Arena *arena, const InputFile *file, const Link *link, FileRecord *record);
// Once everything has its address: finds how the file uses each name, and the sites of those that others
// define. `relative_relocs` is the file offset of its first relative dynamic relocation.
void record_uses(const Link *link, Worker *worker, const InputFile *file, uint64_t relative_relocs,
                 FileRecord *record);
// The section that SHF_LINK_ORDER names, if it is in the output; or null.
const InputSection *section_followed(const Link *link, const InputSection *section);
// For a section of an output that stays in order, once any that it follows has its place.
OrderedMember record_member(const Link *link, const InputSection *section, const FileRecord *record);
// Equal for files that ask the same of the stack and of .note.gnu.property.
uint64_t record_properties(const InputFile *file);
