// --stats: how much of everything a link had. It counts afterwards, so it costs nothing when off.
#pragma once

#include "elf/link.h"

void print_stats(const Link *link);
