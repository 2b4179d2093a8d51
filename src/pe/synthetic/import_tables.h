// The tables and thunks for the imports that are used. A long import library brings its own pieces, which
// layout sorts into the same tables.
#pragma once

#include "pe/link.h"

void pe_make_import_tables(PeLink *link);
