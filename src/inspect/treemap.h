// A file's sizes as one HTML page that needs nothing else.
#pragma once

#include "inspect/sizes.h"

void write_treemap(Arena *arena, TextBuffer *out, const Sizes *sizes, bool demangles);
