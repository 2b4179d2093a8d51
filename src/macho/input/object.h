// Reading an object file, in three steps: its tables, its atoms, and their relocations.
#pragma once

#include "macho/link.h"
#include "macho/load_commands.h"

typedef struct {
    MachoArch arch;
    BuildVersion build; // zeros if it does not say
} ObjectTarget;

// These look at a file that may never join the link. They report nothing, and say no to a damaged one.
bool macho_peek_target(Bytes bytes, ObjectTarget *target);
// Whether it has Objective-C classes or categories, or Swift's metadata.
bool macho_peek_objc(Bytes bytes);
// The global names that it defines as data that is not common.
TextList macho_peek_data_names(Arena *arena, Bytes bytes);

// Reads and checks the sections and symbols. False if the file cannot join the link, which is reported.
bool macho_read_object(const MachoLink *link, Worker *worker, MachoFile *file);

// Reports that the file is for another processor, and returns false.
bool macho_leave_out(const MachoLink *link, Worker *worker, const MachoFile *file, MachoArch arch) COLD;
bool macho_damaged(Worker *worker, const MachoFile *file, const char *cause) COLD;

static inline const char *nlist_name(const MachoFile *file, const Nlist *entry)
{
    return file->strings + entry->name;
}

static inline bool nlist_is_global(const Nlist *entry)
{
    return (entry->type & (N_STAB | N_EXT)) == N_EXT;
}

static inline bool nlist_is(const Nlist *entry, unsigned type)
{
    return (entry->type & (N_STAB | N_TYPE)) == type;
}

static inline bool nlist_is_common(const Nlist *entry)
{
    return nlist_is(entry, N_UNDF) && entry->value;
}

// The assembler's labels start with one of these letters, and no C name does.
static inline bool is_label_name(const char *name)
{
    return name[0] == 'l' || name[0] == 'L' || !name[0];
}

// Whether symbols and relocations may name places in it. Unwind records are rewritten, and so have none.
static inline bool section_has_places(const MachoSection *section)
{
    return section->atom_count && section->role != ROLE_UNWIND;
}

// Cuts the sections into atoms. `scratch` is the worker's.
bool macho_split_object(const MachoLink *link, Worker *worker, MachoFile *file, Scratch *scratch);
// Gives each atom that is not discarded its relocations. Needs file->symbols.
void macho_read_relocs(const MachoLink *link, Worker *worker, MachoFile *file, Scratch *scratch);
