#include "passes/archive_index.h"

#include "base/diag.h"

bool is_bitcode(Bytes bytes)
{
    return bytes_start_with(bytes, "BC\xC0\xDE") || bytes_start_with(bytes, "\xDE\xC0\x17\x0B");
}

// An index lists members in file order.
static bool list_indexed_members(Worker *worker, const Archive *archive, ArchiveMembers *members)
{
    for (uint64_t i = 0, last = 0; i < archive->index_count; i++) {
        uint64_t offset = archive_index_offset(archive, i);
        if (offset < last || !offset)
            return false;
        if (offset > last)
            VEC_PUSH(&worker->arena, &members->offsets, offset);
        last = offset;
    }
    return true;
}

static void list_all_members(Worker *worker, const Archive *archive, uint64_t order, ArchiveMembers *members)
{
    members->offsets.count = 0;
    ArchiveMember member;
    for (uint64_t offset = archive->first_member;
         offset < archive->file.bytes.size && archive_member_at(worker, archive, offset, order, &member);
         offset = member.next)
        if (!starts_with(member.name, "__.SYMDEF"))
            VEC_PUSH(&worker->arena, &members->offsets, offset);
}

// An `ar` that cannot read IR lists only a marker for gcc's, and nothing for LLVM's.
static bool index_misses_ir(Worker *worker, const Archive *archive, uint64_t order)
{
    if (bytes_start_with(archive->index_names, "__gnu_lto_") ||
        bytes_start_with(archive->index_names, "___gnu_lto_"))
        return true;
    ArchiveMember first;
    return archive->first_member < archive->file.bytes.size &&
           (!archive->index_count || archive_index_offset(archive, 0) > archive->first_member) &&
           archive_load_member(worker, archive, archive->first_member, order, &first) &&
           is_bitcode(first.bytes);
}

ArchiveMembers archive_list_members(Worker *worker, const Archive *archive, bool may_use_index,
                                    uint64_t order)
{
    ArchiveMembers members = {0};
    members.are_indexed = archive->has_index && may_use_index && !index_misses_ir(worker, archive, order) &&
                          list_indexed_members(worker, archive, &members);
    if (!members.are_indexed)
        list_all_members(worker, archive, order, &members);
    return members;
}

bool offer_archive_index(Interner *names, Worker *worker, const Archive *archive,
                         const uint64_t *member_offsets, uint32_t first_file, IndexOffer offer)
{
    if (!interner_reserve(names, archive->index_count))
        return false;
    const char *name = (const char *)archive->index_names.data, *end = name + archive->index_names.size;
    bool may_have_version = offer.has_versions && name < end && memchr(name, '@', (size_t)(end - name));
    uint32_t member = 0;
    uint64_t added = 0;
    for (uint64_t first = 0; first < archive->index_count; first += INTERN_BATCH) {
        uint32_t count = (uint32_t)min_u64(INTERN_BATCH, archive->index_count - first);
        InternKey keys[INTERN_BATCH];
        uint32_t ids[INTERN_BATCH];
        for (uint32_t i = 0; i < count; i++) {
            const char *nul = memchr(name, 0, (size_t)(end - name));
            if (!nul) {
                diag_error(worker, DIAG_ORDER(first_file, 0), "%s: damaged archive: its index is truncated",
                           archive->file.path);
                return true;
            }
            const char *at = may_have_version ? memchr(name, '@', (size_t)(nul - name)) : NULL;
            keys[i] = interner_key(names, name, (uint32_t)((at && at[1] == '@' ? at : nul) - name), 0);
            name = nul + 1;
        }
        added += interner_add(names, worker, keys, count, ids);
        for (uint32_t i = 0; i < count; i++) {
            member += member_offsets[member] != archive_index_offset(archive, first + i);
            void *provider =
                (char *)names->entries + (size_t)ids[i] * names->entry_size + offer.provider_offset;
            atomic_raise_u32(provider, ~(first_file + member));
        }
    }
    interner_release(names, archive->index_count - added);
    return true;
}
