// One object's own debug information, relocated as it is read. Its addresses are those of object_address().
#pragma once

#include "dwarf/unit.h"
#include "pe/link.h"

const DwarfData *pe_read_object_dwarf(const PeLink *link, PeFile *file);
