// Section groups in relocatable output. Each member is an output section of its own.
#pragma once

#include "elf/relocatable/kept.h"

struct OutputGroup {
    OutputSection output;
    const InputFile *file;
    const ElfSection *header;
    VEC(OutputSection *) members;
    const char *own_signature; // the name of the local symbol made for it; null if a global serves
};

// False under --force-group-allocation, which makes their members ordinary sections.
bool keeps_groups(const Link *link);

// Under --gc-sections a group lives or dies whole, or it could later win over a complete copy.
void tie_group_members(Link *link);

// Adds a group of the file's to link->kept_relocs.
OutputGroup *add_output_group(Link *link, const InputFile *file, const ElfSection *header);

// Once the relocation sections have their indices: gives the groups their contents.
void add_group_contents(Link *link, PartList *parts);
