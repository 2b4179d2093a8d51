// What the command says about itself. The text goes to the runtime's `printed`.
#pragma once

#include "options/options.h"

// For -v, -V, --verbose and --version. `program` is the name that the command was run by.
void banner_write(Worker *worker, const Options *options, const char *program);
void banner_write_help(Worker *worker);
// Answers --print-output-format and --print-sysroot.
bool banner_write_settings(Worker *worker, const Options *options);
