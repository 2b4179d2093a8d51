// Answers to questions about a link. Each is worked out afterwards from the link's state, walking the files
// in order, so it costs nothing unless asked and reads the same at any thread count. Worker 0.
#pragma once

#include "elf/link.h"

// After resolution: --trace, -y, --why-extract, --warn-backrefs, --warn-common and their kin.
bool answer_about_symbols(Link *link);
// After the scan, whether or not it found errors: --why-live and --print-dependencies.
void answer_about_sections(Link *link);
// Once every input has been read.
bool write_dependency_file(Link *link);

// For --reproduce: adds to the archive the files read since the last call. It is complete after each call,
// so that a link that fails or crashes leaves one. `link->inputs` may be unfinished.
bool update_reproducer(Link *link);

// The rest is for the files of this folder.

// Every file that the link has read, each once, in an order that depends only on the command line.
typedef VEC(MappedFile) MappedFileList;
MappedFileList files_read(Link *link);
// Writes the dependency file from such a list, for a relink, which has not opened them.
bool write_dependencies(Link *link, MappedFileList files);
// The option that makes a symbol a root, such as "--entry"; null if a script or the linker does.
const char *option_naming_symbol(const Link *link, SymbolId id);

void trace_symbols(Link *link);
void warn_of_backward_references(Link *link);
void warn_of_common_symbols(Link *link);
void print_why_live(Link *link);
void print_dependencies(Link *link);
