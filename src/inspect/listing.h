// Listing what a file holds.
#pragma once

#include "inspect/printer.h"

#include <veld/veld.h>

enum {
    LIST_HEADERS = 1 << 0, // with the segments
    LIST_SECTIONS = 1 << 1,
    LIST_SYMBOLS = 1 << 2,
    LIST_RELOCATIONS = 1 << 3,
    LIST_DEPENDENCIES = 1 << 4,
    LIST_ALL = (1 << 5) - 1,
};

// Adds the LIST_ parts to the printer's open group, and a group for each member of an archive.
void list_file(Printer *printer, const veld_file *file, unsigned parts);
