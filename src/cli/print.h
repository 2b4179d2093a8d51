// What the command prints.
#pragma once

#include "options/options.h"

// Returns 0 or an errno value. Safe in a signal handler.
int print_text(int descriptor, const char *text);

// Prints the runtime's text to standard output, and its diagnostics and times to standard error.
void print_results(Worker *worker, const Options *options);
