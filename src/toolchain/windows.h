// The command lines that do a job for Windows, as MinGW's gcc would. command.h says what each is for.
#pragma once

#include "toolchain/system.h"

// Reports what Windows has no way to do.
bool windows_accepts(const Job *job);

// These put their words around `named`, which has the job's own.
const char *windows_linker_command(const Job *job, const System *system, const TextList *named,
                                   TextList *words);
void windows_add_driver_options(const Job *job, TextList *words);
