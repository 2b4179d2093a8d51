// Finding files by name, in the search directories. Worker 0, except for first_elf_member().
#pragma once

#include "elf/input/inputs.h"

// -lNAME or -l:FILE. Passes over libraries for other targets. Reports failure and gives null.
OpenedPath *search_library(Link *link, const char *name, bool static_only);

// These give a path with `error` set if there is no such file.
// The name as it is, and then in each search directory.
OpenedPath *search_file(Link *link, const char *name);
// A file that a script names: under the sysroot if the script is, or else beside the script, or as above.
OpenedPath *search_script_input(Link *link, const char *name, const char *script_path);

// Replaces a leading `=` or `$SYSROOT`.
const char *apply_sysroot(Link *link, const char *path);

// The first of an archive's leading members that is an ELF file, or no bytes.
Bytes first_elf_member(Worker *worker, const Archive *archive);
