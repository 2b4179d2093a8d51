// What the readers of an object's two unwind sections share.
//
// Their fields describe the object's own code, whichever file's definition of a name has won. So each is
// worked out as an address in the object, and only then turned into an atom.
#pragma once

#include "macho/unwind/unwind.h"

typedef struct {
    uint64_t address; // of the function, in the object
    Atom *atom;
    Unwind *unwind;
} FunctionRecord;

typedef struct {
    const MachoLink *link;
    Worker *worker;
    MachoFile *file;
    VEC(FunctionRecord) records;
    uint32_t compact_count; // the first records, by rising address
} UnwindReader;

static inline const RelocationInfo *raw_relocations(const MachoSection *section)
{
    return (const RelocationInfo *)(section->file->bytes.data + section->header->relocs_offset);
}

// The atom of a function or an LSDA, or null.
static inline Atom *unwind_atom_at(const MachoFile *file, uint64_t address, uint32_t *offset)
{
    Atom *atom = macho_atom_at(file, address, offset);
    return atom && atom->section->role != ROLE_UNWIND ? atom : NULL;
}

bool read_frames(UnwindReader *reader, MachoSection *section);
