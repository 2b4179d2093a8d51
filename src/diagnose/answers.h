// Writing out the reports that GNU's options ask for, whatever the format of the link. Each reports failure.
#pragma once

#include "options/options.h"

// To a file, or to standard output for "-".
bool write_answer(Worker *worker, const char *path, const TextBuffer *texts, size_t count);
// --dependency-file: a rule by which the output depends on these files.
bool write_dependency_rule(Worker *worker, const Options *options, const TextList *paths);
