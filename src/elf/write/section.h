// Writing one input section: a pure function of its bytes and the address tables, into any buffer.
#pragma once

#include "elf/link.h"

// Sets all `section->size` bytes. Any thread.
void write_section(const Link *link, Worker *worker, InputSection *section, uint8_t *to);
