// Which files are in the link, and what each name means.
#pragma once

#include "macho/link.h"

// Loads the objects, and in rounds the archive members and libraries that they need. No name is added after
// it.
bool macho_resolve(MachoLink *link);
// Cuts the objects into atoms, gives every symbol its meaning, and reads the relocations.
bool macho_bind(MachoLink *link);
// After the scan: reports the undefined and duplicate symbols that matter.
bool macho_check_symbols(MachoLink *link);
// After the scan: drops the dylibs that are not needed, and numbers the rest.
bool macho_settle_dylibs(MachoLink *link);
// Gives the symbols at the edges of sections and segments their addresses.
void macho_place_boundaries(MachoLink *link);

// A library's number, or one of the ORDINAL_ values.
int32_t macho_import_ordinal(const MachoLink *link, const MachoSymbol *symbol);
