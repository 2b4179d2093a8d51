// Cleaning up when a signal ends the link.
#pragma once

#include "cli/jobserver.h"

// From now on a fatal signal removes the partial output and gives back the tokens first.
void signals_install(Runtime *runtime, Jobserver *jobserver);
// Does the same for crashes and the rarer signals. A small link does not spend the system calls.
void signals_install_rare(void);
