// Which members an archive has, and which of them defines each name.
#pragma once

#include "base/archive.h"
#include "passes/interner.h"

typedef struct {
    VEC(uint64_t) offsets; // of their headers
    bool are_indexed;      // they are those that the index names
} ArchiveMembers;

bool is_bitcode(Bytes bytes);

// An index that cannot be trusted is ignored, like a missing one. Reports damage, at `order`.
ArchiveMembers archive_list_members(Worker *worker, const Archive *archive, bool may_use_index,
                                    uint64_t order);

typedef struct {
    // In a name's record, of an atomic 32-bit ~number of the first member to define it.
    size_t provider_offset;
    bool has_versions; // NAME@@VERSION answers to NAME
} IndexOffer;

// Interns the index's names, and raises each one's provider. A task for interner_run().
bool offer_archive_index(Interner *names, Worker *worker, const Archive *archive,
                         const uint64_t *member_offsets, uint32_t first_file, IndexOffer offer);
