// Copying a section into the image. Any thread.
#pragma once

#include "pe/link.h"

// Writes the section and its thunks, with every relocation applied. Reports those that cannot be.
void pe_write_section(const PeLink *link, Worker *worker, const PeSection *section, uint8_t *to);
