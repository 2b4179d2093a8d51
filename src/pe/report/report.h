// Reports on a link. Each is worked out afterwards from the link's state, so it costs nothing unless asked
// for. After LTO they tell of the generated objects. Worker 0.
#pragma once

#include "diagnose/mentions.h"
#include "pe/link.h"

// After resolving: --trace and -y.
void pe_trace(PeLink *link);
// Once addresses are final: -Map and --cref.
bool pe_write_map(PeLink *link);
bool pe_write_dependency_file(PeLink *link);

// The rest is for the files of this folder.

typedef struct {
    const PeFile *file;
    PeSymbolId symbol;
    MentionKind kind;
    bool is_weak, is_chosen;
} PeMention;

typedef VEC(PeMention) PeMentionList;

// What each file says of each global, in the order of the files.
PeMentionList pe_list_mentions(const PeLink *link);

void pe_map_archive_members(const PeLink *link, const PeMentionList *mentions, Printer *out);
void pe_map_cross_references(const PeLink *link, const PeMentionList *mentions, Printer *out);
