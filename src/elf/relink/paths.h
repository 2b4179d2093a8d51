// What the state keeps about the command line and the files on it, for the link that saves it and the one
// that compares.
#pragma once

#include "elf/relink/state.h"

// The time now, for trusted_identity().
uint64_t time_now(void);
// The identity, or zeros if the file is so new at `now` that it could change again and keep it.
FileIdentity trusted_identity(FileIdentity identity, uint64_t now);
// False for one that is zeros.
bool same_identity(FileIdentity stored, FileIdentity present);
// Returns 0 or an errno value. A folder counts as EISDIR.
int path_identity(const char *path, FileIdentity *identity);

// The options, and the name of the output, which a library's version definitions repeat.
uint64_t options_fingerprint(const Options *options);
// Hashes the version scripts and symbol lists, whose names rustc changes. False if one cannot be read.
bool hash_lists(Worker *worker, const Options *options, uint64_t *hash);
TextList list_paths(Arena *arena, const Options *options);
// All that a link can learn from a shared library.
ContentHash hash_interface(const Link *link, Arena *arena, const InputFile *library);

// An argument's kind and state, and then its name, as one text. Only the name can have a NUL after it.
#define ARGUMENT_PREFIX (1 + sizeof(InputState))
TextBuffer encode_arguments(Arena *arena, const Options *options);
TextBuffer encode_library_paths(Arena *arena, const Options *options);
