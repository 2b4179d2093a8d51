// Telling, without reading it, that a file has not changed.
#pragma once

#include "base/file.h"

#define NANOSECONDS 1000000000 // in a second

// The time now, for trusted_identity().
uint64_t time_now(void);
// The identity, or zeros if the file is so new at `now` that it could change again and keep it.
FileIdentity trusted_identity(FileIdentity identity, uint64_t now);
// False for one that is zeros.
bool same_identity(FileIdentity stored, FileIdentity present);
// Returns 0 or an errno value. A folder counts as EISDIR.
int path_identity(const char *path, FileIdentity *identity);
