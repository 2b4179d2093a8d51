// .note.package: which package the output belongs to, as JSON, for the readers of core dumps.
#pragma once

#include "elf/link.h"

void size_package_note(Link *link);
