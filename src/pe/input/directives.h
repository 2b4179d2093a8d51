// .drectve sections, in which a compiler leaves options for the linker.
#pragma once

#include "pe/exports/exports.h"
#include "pe/link.h"

typedef struct {
    const char *name, *fallback;
} PeAlternate;

typedef struct PeDirectives {
    ExportList exports;
    TextList excluded_symbols, includes, libraries;
    VEC(PeAlternate) alternates;
    NamedValueList common_alignments; // as powers of two
    const char *stack, *heap;         // as for the options
} PeDirectives;

// Adds the section's to the file's. Reports errors.
void pe_read_directives(const PeLink *link, Worker *worker, PeFile *file, Bytes text);
