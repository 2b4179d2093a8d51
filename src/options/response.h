// Response files: an argument @FILE stands for the words in FILE, quoted as for GNU tools.
#pragma once

#include "base/runtime.h"

// Appends the arguments to `words`, with response files expanded. Stops at the first error.
bool response_expand(Worker *worker, size_t count, const char *const *arguments, TextList *words);
// The same, but an @WORD that names no file stays as it is.
bool response_expand_existing(Worker *worker, size_t count, const char *const *arguments, TextList *words);
