// Code that is not position-independent has a bad relocation on almost every line, but one cure.
#pragma once

#include "elf/link.h"

// Of the sorted diagnostics about such relocations, keeps the first for each object or archive, and adds
// to it what must be compiled again.
void fold_pic_diagnostics(Link *link, DiagnosticList *all);
