// Which of an object's sections stay, once every COMDAT has its winner. Only those get records.
#pragma once

#include "pe/layout/groups.h"

void pe_select_sections(const PeLink *link, Worker *worker, PeFile *file);

// The record of any section, as the file has it. Null, with an error, if it is damaged.
PeSection *pe_read_section(Worker *worker, PeFile *file, uint32_t number);
