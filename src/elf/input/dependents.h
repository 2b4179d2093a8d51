// Sections that live or die with others, although no relocation says so. Any thread, one to a file.
//
// A section with SHF_LINK_ORDER follows the one that it names. The code and data of a group live one by one,
// by their references, and any of them keeps the group's passengers. Those are the members that nothing is
// expected to refer to: debug data, notes, and entries in a table that __start_NAME leads to.
#pragma once

#include "elf/link.h"

// Fills in `file->dependents`. `ordered` has the header indices of the sections with SHF_LINK_ORDER.
void find_dependents(const Link *link, Worker *worker, InputFile *file, const IndexList *ordered,
                     bool has_passengers);
// For -r: makes each of the file's groups live or die whole.
void tie_whole_groups(const Link *link, Worker *worker, InputFile *file);
// Once COMDAT groups are decided: a section that is ordered by another is discarded if that one is.
void discard_dependents(const InputFile *file);
// The position in `file->dependents` of the first that the section owns, if it owns any.
uint32_t first_dependent(const InputFile *file, const InputSection *section);
