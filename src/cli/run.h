// `veld run COMMAND...`: runs a command in an environment where compilers link with veld.
#pragma once

#include "base/runtime.h"

// Becomes the command. Returns an exit status only if it does not.
int run_with_veld(Worker *worker, size_t count, const char *const *arguments);
