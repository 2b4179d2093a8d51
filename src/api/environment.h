// The environment variables that set options.
#pragma once

#include "options/options.h"

// Call it before the command line is parsed, so that the command line wins.
bool environment_read(Worker *worker, const char *const *environment, Options *options);
