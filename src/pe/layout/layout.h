// Layout: gathers the live sections into output sections, and gives each section and symbol its address.
#pragma once

#include "pe/layout/groups.h"

// Where a group lies.
typedef struct {
    uint32_t start, end;
    uint16_t output;
} PeSpan;

typedef struct {
    PeSection *section;
    const char *output; // if the marker is for one output section of its group
    PeGroup group;
    bool is_end;
} PeMarker;

typedef struct PeLayout {
    VEC(PeMarker) markers;
    NameMap *boundable; // the sections whose names are C identifiers; null until a __start_ or __stop_ asks
    PeSpan spans[PE_GROUP_COUNT];
} PeLayout;

// A section with no file and no size, which layout puts at the start or the end of a group; for
// PE_GROUP_NONE, at the start of the image.
PeSection *pe_new_marker(PeLink *link, PeGroup group, const char *output, bool is_end);

bool pe_lay_out(PeLink *link);

// Fills in link->outputs, with all but their places. Some may be empty.
void pe_gather_outputs(PeLink *link);
