// Why archive members are in the link. After resolution, on worker 0.
#pragma once

#include "elf/input/inputs.h"

typedef struct {
    SymbolId symbol;           // 0 for a file that was not loaded on demand
    const InputFile *referrer; // null for an option or a script
} ExtractionReason;

static inline bool was_loaded_on_demand(const InputFile *file)
{
    return file->kind == FILE_OBJECT && (file->archive || file->state.lazy) && !file->state.whole_archive;
}

// By FileId.
const ExtractionReason *find_extraction_reasons(Link *link);

typedef struct {
    SymbolId symbol;
    FileId member;
} Offer;

typedef VEC(Offer) OfferList;

typedef enum { ALL_MEMBERS, UNLOADED_MEMBERS } MemberChoice;

// What an archive or a --start-lib object offers, in the order of its members. Any thread.
OfferList list_offers(const Link *link, Arena *arena, const Input *input, MemberChoice choice);
// "libc.a(puts.o)", whether or not the member was loaded.
const char *member_display_name(Link *link, FileId id);

bool write_why_extract(Link *link);
bool write_archive_stats(Link *link);
