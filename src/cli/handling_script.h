// --error-handling-script: a distribution's program that says which package has a missing symbol or library.
#pragma once

#include "options/options.h"

// Runs it once for each such error that was shown.
void run_error_script(Worker *worker, const Options *options);
