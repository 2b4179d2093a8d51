// Which members of a changed archive are new, changed or gone.
#include "elf/relink/relink.h"

#include "base/hash.h"
#include "elf/input/elf_file.h"
#include "elf/input/inputs.h"
#include "elf/input/object.h"
#include "elf/resolve/claims.h"

typedef struct {
    ArchiveMember member;
    uint64_t offset;
    ContentHash hash;
} Member;

typedef VEC(Member) MemberList;

// A full link passes over what is not an object, unless it must take every member.
static bool list_members(Relink *relink, const Archive *archive, bool is_whole, MemberList *list)
{
    Member found;
    for (found.offset = archive->first_member; found.offset < archive->file.bytes.size;
         found.offset = found.member.next) {
        if (!archive_load_member(relink->worker, archive, found.offset, 0, &found.member))
            return false;
        Content content = classify_content(found.member.bytes);
        if (starts_with(found.member.name, "__.SYMDEF") ||
            (!is_whole && content != CONTENT_ELF && content != CONTENT_BITCODE))
            continue;
        found.hash = content_hash(found.member.bytes.data, found.member.bytes.size);
        VEC_PUSH(relink->arena, list, found);
    }
    return true;
}

// A full link believes the index, and a relink the members. Those of a thin archive can change without it.
// The two sums are of the same terms if they agree.
static bool index_is_current(Relink *relink, const Archive *archive, const MemberList *members)
{
    uint64_t listed = 0, defined = 0;
    const char *name = (const char *)archive->index_names.data, *end = name + archive->index_names.size;
    for (uint64_t entry = 0; entry < archive->index_count && name < end; entry++) {
        size_t length = strnlen(name, (size_t)(end - name));
        listed += XXH3_64bits_withSeed(name, length, archive_index_offset(archive, entry));
        name += min_u64(length + 1, (uint64_t)(end - name));
    }
    VEC_EACH (found, members) {
        InputFile file = {.path = found->member.name, .bytes = found->member.bytes};
        if (!object_open(relink->blank, relink->worker, &file) ||
            !check_object_symbols(relink->blank, relink->worker, &file))
            return false;
        for (uint32_t i = file.first_global; i < file.symbol_count; i++)
            if (file.symbols[i].section != SHN_UNDEF)
                defined += XXH3_64bits_withSeed(file_symbol_name(&file, i),
                                                strlen(file_symbol_name(&file, i)), found->offset);
    }
    return listed == defined;
}

static Bytes text_key(const char *text)
{
    return (Bytes){(const uint8_t *)text, strlen(text) + 1};
}

// A member that cannot be paired in order is simply removed and added.
static Pairing pair_members(Relink *relink, const IndexList *before, const MemberList *now)
{
    enum { BY_NAME, BY_CONTENTS, BY_POSITION, ROUNDS };
    State *state = &relink->state;
    Pairing pairing = pairing_new(relink->arena, before->count, now->count);
    for (int round = 0; round < ROUNDS; round++) {
        for (uint32_t i = 0; i < before->count; i++) {
            const StoredFile *file = stored_file(state, before->items[i]);
            pairing.old_keys[i] = round == BY_CONTENTS
                                      ? (Bytes){file->hash.bytes, sizeof file->hash}
                                      : text_key(round == BY_NAME ? state_text(state, file->name) : "");
        }
        for (uint32_t i = 0; i < now->count; i++) {
            const Member *member = &now->items[i];
            pairing.new_keys[i] = round == BY_CONTENTS
                                      ? (Bytes){member->hash.bytes, sizeof member->hash}
                                      : text_key(round == BY_NAME ? member->member.name : "");
        }
        pair_by_keys(relink->arena, &pairing);
    }
    return pairing;
}

void update_archive(Relink *relink, uint32_t number)
{
    State *state = &relink->state;
    StoredInput input = *stored_input(state, number);
    const MappedFile *file = relink->opened[number];
    Archive archive;
    MemberList now = {0};
    if (!is_archive(file->bytes) || !archive_open(relink->worker, file, 0, &archive) ||
        !list_members(relink, &archive, input.state.whole_archive, &now)) {
        give_up(relink, "%s is not a sound archive", file->path);
        return;
    }
    if (archive.is_thin && archive.has_index && !input.state.whole_archive &&
        !index_is_current(relink, &archive, &now)) {
        give_up(relink, "the index of %s is out of date", file->path);
        return;
    }
    IndexList before = {0}, after = {0};
    BLOB_EACH(FileId, id, state, input.files)
    VEC_PUSH(relink->arena, &before, *id);
    Pairing pairing = pair_members(relink, &before, &now);
    for (uint32_t i = 0; i < before.count; i++)
        if (!pairing.is_taken[i])
            remove_file(relink, before.items[i]);
    for (uint32_t i = 0; i < now.count; i++) {
        const Member *member = &now.items[i];
        FileId id = pairing.partners[i] ? before.items[pairing.partners[i] - 1] : add_file(relink, number, i);
        StoredFile stored = *stored_file(state, id);
        // Each member of a thin archive has a path of its own to be watched.
        if (archive.is_thin && !same_text(state_text(state, stored.name), member->member.name)) {
            const char *path =
                path_join(relink->arena, path_directory(relink->arena, file->path), member->member.name);
            StoredPath watched = {.role = PATH_INPUT, .input = number};
            state_put_blob(state, &watched.name, path, strlen(path) + 1);
            state_add(state, TABLE_PATHS, &watched);
        }
        stored.rank = i;
        stored.member_offset = member->offset;
        state_put_blob(state, &stored.name, member->member.name, strlen(member->member.name) + 1);
        state_put(state, TABLE_FILES, id, &stored);
        update_file(relink, id, member->member.bytes, member->hash);
        VEC_PUSH(relink->arena, &after, id);
    }
    state_put_blob(state, &input.files, after.items, after.count * sizeof(FileId));
    state_put(state, TABLE_INPUTS, number, &input);
}
