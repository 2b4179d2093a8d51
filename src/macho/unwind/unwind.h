// Unwind data: from the objects' __compact_unwind and __eh_frame to the output's __unwind_info.
//
// A function's records hang on its atom. The CIEs and FDEs that are needed become atoms, which the rest of
// the linker marks, places and writes like any others.
#pragma once

#include "macho/link.h"

// One entry of __LD,__compact_unwind.
typedef struct MACHO_RECORD {
    uint64_t function;
    uint32_t length, encoding;
    uint64_t personality, lsda;
} CompactUnwindEntry;

// For each file, in parallel, once its atoms are cut and its losing definitions discarded. It reads the
// relocations of ROLE_UNWIND sections itself.
void unwind_read(const MachoLink *link, Worker *worker, MachoFile *file, Scratch *scratch);

// Before macho_gather_outputs().
void unwind_add_section(MachoLink *link);
// After it.
void unwind_prepare_layout(MachoLink *link);
// After layout.
bool unwind_finish(MachoLink *link);
