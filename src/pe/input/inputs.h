// Finding and opening what the command line names, and giving every file, archive members too, its number.
#pragma once

#include "base/archive.h"
#include "pe/exports/def_file.h"
#include "pe/link.h"

typedef enum { PE_ROLE_FILE, PE_ROLE_ARCHIVE, PE_ROLE_DEF_IMPORTS } PeRole;

// What the first pass of a link with LTO did with a file.
typedef enum { PE_PAST_NONE, PE_PAST_LINKED, PE_PAST_COMPILED } PePast;

typedef struct {
    PeRole role;
    MappedFile file;
    InputState state;
    Archive archive;
    bool uses_index;
    bool is_generated; // by LTO
    const uint64_t *member_offsets;
    uint32_t first_file, file_count;
    uint8_t *pasts; // by member; null before LTO
} PeInput;

typedef struct PeInputs {
    VEC(PeInput *) list;
    uint32_t numbered; // how many of them
    PeInput **by_file;
    NameMap libraries;       // the names that have been searched for
    NameMap archives, lists; // by pe_file_key()
    uint32_t list_depth;
    uint64_t weight; // about how many bytes the link will read
    DefFile def;     // all of them together
    VEC(MappedFile) resource_files;
    TextList other_paths; // of the files that were read but are not in `list`
} PeInputs;

// In any case of letters.
bool pe_has_suffix(const char *path, const char *suffix);

// The same for every path to one file.
const char *pe_file_key(Arena *arena, const MappedFile *file);
// Also settles the target.
bool pe_open_inputs(PeLink *link);
PeInput *pe_add_input(PeLink *link, const MappedFile *file, InputState state);
// Numbers the inputs that have been added since the last call.
bool pe_number_files(PeLink *link);

static inline bool pe_is_lazy(const PeInput *input)
{
    return input->role == PE_ROLE_ARCHIVE ? !input->state.whole_archive : input->state.lazy;
}
