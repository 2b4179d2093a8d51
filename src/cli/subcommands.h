// `veld NAME ARGUMENT...`. Under any other program name, such as `ld`, the first argument may be an input
// file.
#pragma once

#include "base/runtime.h"

typedef struct {
    const char *name;
    const char *synopsis, *summary; // for --help
    // `arguments` follow the subcommand's name and end in a null. Returns the exit status. It runs under
    // runtime_guard(), and its diagnostics and printed text are written out afterwards.
    int (*run)(Worker *worker, size_t count, const char *const *arguments);
} Subcommand;

// Null if the command line is that of a linker.
const Subcommand *subcommand_find(const char *program, size_t count, const char *const *arguments);
// Lists the subcommands, if `program` has any.
void subcommands_write_help(Worker *worker, const char *program);
