// Finding libraries and frameworks. Any thread may search.
#pragma once

#include "macho/options/options.h"

// The path of an input. Null if there is none, which is reported unless the input is DARWIN_AUTOLINKED.
const char *darwin_find_input(Worker *worker, const DarwinOptions *options, const DarwinInput *input,
                              uint64_t order);

// The file for an install name that the dylib at `parent_path` depends on, or null.
const char *darwin_find_install_name(Worker *worker, const DarwinOptions *options, const char *install_name,
                                     const char *parent_path, const TextList *parent_rpaths);
