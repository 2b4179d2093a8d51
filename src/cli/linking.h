// A link as the command does it: the library's, with the process's signals, jobserver and fork around it.
#pragma once

#include <stdbool.h>
#include <veld/veld.h>

// Links, prints the results and ends the process. Only a sanitized build gets the exit status back.
// It fills in the options' host and environment.
int link_and_exit(veld_link_options options);

// Prints a result's text and diagnostics. Returns whether it is free of errors, and all was written.
bool print_result(veld_result *result);
