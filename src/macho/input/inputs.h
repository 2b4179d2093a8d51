// The files that a link names. Each object, archive member and dylib gets a number: its place among them.
#pragma once

#include "base/archive.h"
#include "macho/link.h"

typedef enum {
    MACHO_INPUT_SKIPPED,
    MACHO_INPUT_OBJECT,
    MACHO_INPUT_ARCHIVE,
    MACHO_INPUT_DYLIB
} MachoInputKind;

typedef struct {
    MappedFile file;
    uint32_t flags; // DARWIN_ bits
    uint32_t first_number;
    MachoInputKind kind;
    MachoFile *files; // the object, or the archive's members
    uint32_t file_count;
    Dylib *dylib;

    // Of an archive.
    Archive archive;
    uint64_t *member_offsets;
    Bytes index_entries, index_names; // of a BSD index
    unsigned index_word_size;
} MachoInput;

typedef struct MachoInputs {
    VEC(MachoInput *) list;
    VEC(MachoFile *) by_number; // null for a dylib
    NameMap by_path;            // archives and dylibs count once, however often they are named
    DylibSet *dylib_set;
    uint32_t search_count; // rounds of searching the libraries so far
} MachoInputs;

// Opens the command line's inputs, settles the target, and starts threads if the link is large enough.
bool macho_open_inputs(MachoLink *link);
// Adds libraries that objects ask for.
bool macho_add_inputs(MachoLink *link, const DarwinInputList *named);
