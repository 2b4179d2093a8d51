// Reports on a link. Each is worked out afterwards from the link's state, so it costs nothing unless asked
// for. After LTO they tell of the generated objects. Worker 0.
#pragma once

#include "pe/link.h"

// After resolving: --trace and -y.
void pe_trace(PeLink *link);
// Once addresses are final: -Map and --cref.
bool pe_write_map(PeLink *link);
bool pe_write_dependency_file(PeLink *link);

// The rest is for the files of this folder.

// In the order that a row of cross references lists them.
typedef enum { PE_MENTION_DEFINES, PE_MENTION_COMMON, PE_MENTION_USES } PeMentionKind;

typedef struct {
    const PeFile *file;
    PeSymbolId symbol;
    PeMentionKind kind;
    bool is_weak, is_chosen;
} PeMention;

typedef VEC(PeMention) PeMentionList;

// What each file says of each global, in the order of the files.
PeMentionList pe_list_mentions(const PeLink *link);

// `file_names` is by file.
void pe_map_archive_members(const PeLink *link, const char *const *file_names, const PeMentionList *mentions,
                            TextBuffer *out);
void pe_map_cross_references(const PeLink *link, const char *const *file_names, const PeMentionList *mentions,
                             TextBuffer *out);
