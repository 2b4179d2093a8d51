// Dynamic libraries as inputs: Mach-O dylibs, the .tbd stubs that stand in for them, and a bundle's loader.
#pragma once

#include "base/file.h"
#include "macho/options/options.h"

typedef struct Dylib Dylib;

typedef struct {
    const char *name; // NUL-terminated
    // Whose load command an import names: the library itself, a public library that it re-exports, or the one
    // that had the symbol on the oldest system that the output is for.
    Dylib *provider;
    uint32_t size;
    bool is_weak_definition, is_thread_local;
    bool may_be_absent; // $ld$weak: the oldest system may lack it, so -no_weak_imports hides it
} DylibExport;

typedef VEC(DylibExport) DylibExportList;

struct Dylib {
    const char *path, *install_name;
    uint32_t current_version, compatibility_version;
    bool is_executable, is_dead_strippable, is_extension_safe;
    bool is_skipped; // it is for another processor; it has been warned of, and exports nothing
    // The first library loaded that has this install name, often itself. Providers are always such.
    Dylib *first;
    // Of a library given to dylibs_add(): its own, and then those that it re-exports. A name may repeat, and
    // then the first counts.
    DylibExportList exports;

    // These are the caller's, and start as zeros.
    uint32_t flags; // DARWIN_ bits
    int32_t ordinal;
    bool is_used;
};

typedef struct DylibSet DylibSet;

// Whether the bytes are a .tbd stub, or a thin Mach-O dylib or executable.
bool is_dylib_input(Bytes bytes);

// For hints: the names in a file that is not universal, and no part of the link. It opens no other file.
DylibExportList dylib_peek_exports(Worker *worker, const AppleTarget *target, const MappedFile *file);

// All of these are for worker 0.
DylibSet *dylibs_new(Worker *worker, const DarwinOptions *options, const AppleTarget *target);
// Only notes the file, which is not universal. The same file gives the same record.
Dylib *dylibs_add(DylibSet *set, const MappedFile *file, uint64_t order);
// Fills in the records added since the last call, reading them and what they re-export in parallel.
bool dylibs_load(DylibSet *set);
