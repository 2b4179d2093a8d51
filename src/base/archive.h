// Unix archives: GNU and BSD member names, 32- and 64-bit indexes, and thin archives.
#pragma once

#include "base/file.h"

typedef struct {
    MappedFile file;
    bool is_thin;
    bool has_index;
    unsigned index_word_size;
    uint64_t index_count;
    const uint8_t *index_offsets; // big-endian offsets of member headers, one for each name
    Bytes index_names;            // NUL-terminated, back to back
    Bytes long_names;
    uint64_t first_member; // the offset of the first ordinary member's header
} Archive;

typedef struct {
    const char *name;
    Bytes bytes;   // empty in a thin archive until archive_load_member()
    uint64_t next; // the offset of the next header, or at least the archive's size
} ArchiveMember;

bool is_archive(Bytes bytes);

// The file's size; for a thin archive, an estimate of what its members add up to.
uint64_t archive_bulk(const Archive *archive);

// These report their errors, at `order`.
bool archive_open(Worker *worker, const MappedFile *file, uint64_t order, Archive *archive);
bool archive_member_at(Worker *worker, const Archive *archive, uint64_t offset, uint64_t order,
                       ArchiveMember *member);
// Like archive_member_at(), and also opens the file that a thin archive's member names.
bool archive_load_member(Worker *worker, const Archive *archive, uint64_t offset, uint64_t order,
                         ArchiveMember *member);

static inline uint64_t archive_index_offset(const Archive *archive, uint64_t entry)
{
    const uint8_t *word = archive->index_offsets + entry * archive->index_word_size;
    return archive->index_word_size == 4 ? load_uint(word, 4, true) : load_uint(word, 8, true);
}
