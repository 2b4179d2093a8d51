// What -z cet-report and its kin say about each object's x86 properties.
#pragma once

#include "elf/link.h"

// The bits of one object's properties; zero for one that it lacks.
typedef struct {
    uint32_t features, isa_needed, isa_used;
} X86Properties;

bool wants_x86_reports(const Options *options);
void report_x86_properties(Link *link, const InputFile *file, X86Properties found);
