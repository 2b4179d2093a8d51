// Writing one input section: a pure function of its bytes and the address tables, into any buffer.
#pragma once

#include "elf/link.h"

// Sets all `section->size` bytes. Any thread.
void write_section(const Link *link, Worker *worker, InputSection *section, uint8_t *to);

// What a reference from this section, which is not loaded, gets if its target is not in the output.
uint64_t dead_reference_value(const Link *link, Worker *worker, const InputSection *section);
