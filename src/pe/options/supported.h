// Which of the options that all GNU links share a link for Windows can take.
#pragma once

#include "options/options.h"

// Whether -m asks for ARM64EC or ARM64X.
bool pe_is_hybrid_emulation(const char *emulation);
// Refuses what a link for Windows cannot do.
bool pe_check_options(Worker *worker, const Options *options);
