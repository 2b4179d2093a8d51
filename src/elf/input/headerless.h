// Shared libraries that have no section headers, as -z nosectionheader and sstrip leave them.
#pragma once

#include "elf/link.h"

// Makes up the headers of the tables that the dynamic segment points to. The segments are already read.
bool headers_from_segments(const Link *link, Worker *worker, InputFile *file);
