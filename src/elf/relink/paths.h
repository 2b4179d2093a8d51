// What the state keeps about the command line and the files on it, for the link that saves it and the one
// that compares.
#pragma once

#include "base/identity.h"
#include "elf/relink/state.h"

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
