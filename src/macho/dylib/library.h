// What the readers of dylibs and of stubs make of a file.
#pragma once

#include "macho/dylib/dylib.h"

typedef struct Library Library;
typedef VEC(Library *) LibraryList;

struct Library {
    Dylib dylib;
    MappedFile file;
    uint64_t order;
    const char *listed_name; // its install name before any $ld$install_name
    const char *umbrella;    // or null
    TextList reexported_names, rpaths, clients;
    DylibExportList own;  // a provider is null unless $ld$previous names one
    TextList directives;  // its $ld$ symbols
    NameMap hidden;       // by $ld$hide, also in what it re-exports
    LibraryList inlined;  // the other libraries that its stub describes
    LibraryList previous; // those that its $ld$previous symbols name
    LibraryList reexported;
    uint32_t platforms;   // a bit for each that it is built for, with the link's processor
    uint32_t min_version; // on the link's platform, or 0
    uint32_t last_walk;
    bool is_direct, is_followed;
};

// `name` is NUL-terminated, and must last.
static inline void library_add_export(Arena *arena, Library *library, const char *name, size_t size,
                                      bool is_weak_definition, bool is_thread_local)
{
    if (name[0] == '$' && starts_with(name, "$ld$"))
        VEC_PUSH(arena, &library->directives, name);
    else
        VEC_PUSH(arena, &library->own,
                 (DylibExport){name, NULL, (uint32_t)size, is_weak_definition, is_thread_local});
}

bool is_text_stub(Bytes bytes);

// These read `library->file`, on any thread, and report their errors. A file for another processor only
// sets `is_skipped`.
bool read_text_stub(Worker *worker, const AppleTarget *target, Library *library);
bool read_binary_dylib(Worker *worker, const AppleTarget *target, Library *library);

// Carries out the $ld$ symbols that apply to the oldest system that the output is for.
void apply_directives(Worker *worker, const AppleTarget *target, Library *library);
