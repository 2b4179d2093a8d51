// The command line's inputs, found and opened, with the scripts among them expanded.
#pragma once

#include "base/archive.h"
#include "base/name_map.h"
#include "elf/link.h"
#include "script/glob.h"

typedef enum { ROLE_OBJECT, ROLE_ARCHIVE, ROLE_LIBRARY } InputRole;

// Whether its files are in the link only if they are needed.
static inline bool input_is_lazy(InputRole role, InputState state)
{
    return !state.whole_archive && (role == ROLE_ARCHIVE || (role == ROLE_OBJECT && state.lazy));
}

typedef struct {
    InputRole role;
    const MappedFile *file;
    InputState state;
    bool just_symbols;
    uint32_t argument;  // the position in Options.inputs of the one that brought it
    InputFile *library; // for ROLE_LIBRARY

    // An archive has one FileId for each member; anything else has one.
    FileId first_file;
    uint32_t file_count;
    Archive archive;
    bool uses_index;          // members are opened only when the index says that they are needed
    uint64_t *member_offsets; // of their headers
} Input;

// A path that the link tried to open, whether or not anything was there.
typedef struct {
    MappedFile file;
    int error;
    bool is_opened;
    bool is_text; // a script or a list, and so more like an option than an input
    Input *input; // the first use of it as a library or a lazy archive
} OpenedPath;

typedef struct {
    Glob pattern;
    const char *replacement;
} Remap;

typedef VEC(Remap) RemapList;

// One place where the command line or a script names an input. A library may have several.
typedef struct {
    const Input *input;
    InputState state;
} InputMention;

struct Inputs {
    VEC(Input *) list;
    VEC(InputMention) mentions; // only for --warn-backrefs
    Input **by_file;            // by FileId
    TextList search_directories;
    RemapList remaps;
    NameMap paths; // to OpenedPath
    VEC(OpenedPath *) opened;
    NameMap sonames;               // to InputFile, dependencies included
    VEC(InputFile *) dependencies; // libraries that only other libraries name
    uint64_t weight;               // roughly, how many bytes the link will read
};

// Finds every input and parses every script, in order. Chooses the target.
bool inputs_find(Link *link);

// Starts threads if the inputs warrant them, lists the members of archives, and numbers the files.
bool inputs_number_files(Link *link);

// Opens each path once. `error` is set if that failed; nothing is reported. Worker 0.
OpenedPath *inputs_open(Link *link, const char *path);
// Reads a version script or the like, from the path as given or from the search directories.
bool inputs_read_text(Link *link, const char *name, const char *what, MappedFile *file);

// Adds an opened shared library. Null if it fails or its soname is already there.
InputFile *inputs_open_library(Link *link, const MappedFile *file, InputState state,
                               const char *default_soname);
Input *inputs_add(Link *link, InputRole role, const MappedFile *file, InputState state);

// Asks the host for threads, unless that has been done.
void inputs_start_threads(Link *link, uint64_t useful);
