// What the files of src/macho/lto share.
#pragma once

#include "lto/library.h"
#include "macho/lto/lto.h"

// While files load, it is made and changed only in the turn at LLVM.
typedef struct MachoLto {
    LtoLibrary library; // with no path if it could not be loaded
    bool has_full_module;
    bool has_kept_object; // under the name that -object_path_lto gives
} MachoLto;

typedef struct {
    const MachoLink *link;
    VEC(MachoFile *) modules;
    TextList preserved; // names that something outside the bitcode needs
    TextList shared;    // other names that are in several modules
    bool is_thin;
    VEC(Bytes) objects; // one for each module, or one for all; in the link's memory
} Compilation;

// Fills in the objects. Worker 0.
bool macho_generate_code(Compilation *compilation);
