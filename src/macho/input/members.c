#include "macho/input/members.h"

#include "base/diag.h"
#include "base/reader.h"

// Where a member's header has its date.
#define DATE_OFFSET 16
#define DATE_WIDTH 12

// The index is the sizes and bytes of two tables: pairs of a name's and a member's offset, and the names.
static bool read_bsd_index(MachoInput *input, const ArchiveMember *member)
{
    unsigned word = starts_with(member->name, "__.SYMDEF_64") ? 8 : 4;
    Reader reader = reader_over(member->bytes, false);
    input->index_word_size = word;
    input->index_entries.size = read_uint(&reader, word);
    input->index_entries.data = reader_skip(&reader, input->index_entries.size);
    input->index_names.size = read_uint(&reader, word);
    input->index_names.data = reader_skip(&reader, input->index_names.size);
    return !reader.overrun;
}

static uint64_t member_date(const Archive *archive, uint64_t offset)
{
    const uint8_t *digits = archive->file.bytes.data + offset + DATE_OFFSET;
    uint64_t date = 0;
    for (size_t i = 0; i < DATE_WIDTH && digits[i] >= '0' && digits[i] <= '9'; i++)
        date = date * 10 + (digits[i] - '0');
    return date;
}

void macho_list_members(Worker *worker, MachoInput *input, uint64_t order)
{
    Arena *arena = &worker->arena;
    const Archive *archive = &input->archive;
    const char *path = input->file.path;
    if (!archive_open(worker, &input->file, order, &input->archive))
        return;
    VEC(MachoFile) files = {0};
    VEC(uint64_t) offsets = {0};
    ArchiveMember member;
    for (uint64_t offset = archive->first_member; offset < archive->file.bytes.size; offset = member.next) {
        if (!archive_load_member(worker, archive, offset, order, &member))
            return;
        if (offset == archive->first_member && starts_with(member.name, "__.SYMDEF")) {
            if (read_bsd_index(input, &member))
                continue;
            diag_error(worker, order, "%s: damaged archive: its index is truncated", path);
            return;
        }
        VEC_PUSH(arena, &offsets, offset);
        VEC_PUSH(arena, &files,
                 (MachoFile){arena_format(arena, "%s(%s)", path, member.name), path, member.name,
                             member_date(archive, offset), member.bytes});
    }
    input->files = files.items;
    input->file_count = files.count;
    input->member_offsets = offsets.items;
}

bool macho_has_index(const MachoInput *input)
{
    return input->index_word_size || input->archive.has_index;
}

IndexCursor macho_index_cursor(const MachoInput *input)
{
    unsigned word = input->index_word_size;
    return (IndexCursor){input,
                         .count = word ? input->index_entries.size / word / 2 : input->archive.index_count};
}

static bool find_member(IndexCursor *cursor, uint64_t offset)
{
    const uint64_t *offsets = cursor->input->member_offsets;
    uint32_t count = cursor->input->file_count;
    if (count && offsets[cursor->member] != offset) {
        uint32_t low = 0;
        for (; count > 1; count -= count / 2)
            low += offsets[low + count / 2] <= offset ? count / 2 : 0;
        cursor->member = low;
    }
    return count && offsets[cursor->member] == offset;
}

bool macho_index_next(IndexCursor *cursor, Bytes *name)
{
    const MachoInput *input = cursor->input;
    if (cursor->next == cursor->count)
        return false;
    unsigned word = input->index_word_size;
    Bytes names = word ? input->index_names : input->archive.index_names;
    uint64_t start = cursor->next_name, offset;
    if (word) {
        const uint8_t *entry = input->index_entries.data + cursor->next * 2 * word;
        start = load_uint(entry, word, false);
        offset = load_uint(entry + word, word, false);
    } else {
        offset = archive_index_offset(&input->archive, cursor->next);
    }
    const uint8_t *end = start < names.size ? memchr(names.data + start, 0, names.size - start) : NULL;
    cursor->is_damaged = !end || !find_member(cursor, offset);
    if (cursor->is_damaged)
        return false;
    *name = (Bytes){names.data + start, (size_t)(end - names.data) - start};
    cursor->next_name = start + name->size + 1;
    cursor->next++;
    return true;
}
