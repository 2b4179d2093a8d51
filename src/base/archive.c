#include "base/archive.h"

#include "base/diag.h"

#define MAGIC_SIZE 8

typedef struct {
    char name[16], date[12], user[6], group[6], mode[8], size[10], end[2];
} MemberHeader;

bool is_archive(Bytes bytes)
{
    return bytes_start_with(bytes, "!<arch>\n") || bytes_start_with(bytes, "!<thin>\n");
}

static bool parse_decimal(const char *field, size_t width, uint64_t *value)
{
    size_t digits = 0;
    for (*value = 0; digits < width && field[digits] >= '0' && field[digits] <= '9'; digits++)
        *value = *value * 10 + (uint64_t)(field[digits] - '0');
    return digits && (digits == width || field[digits] == ' ');
}

static bool damaged(Worker *worker, const Archive *archive, uint64_t order, const char *cause)
{
    return diag_error(worker, order, "%s: damaged archive: %s", archive->file.path, cause);
}

static bool is_table(const MemberHeader *header)
{
    return header->name[0] == '/' && (header->name[1] < '0' || header->name[1] > '9');
}

// Reads all of a member but its name. Returns null if it is damaged.
static const MemberHeader *read_header(Worker *worker, const Archive *archive, uint64_t offset,
                                       uint64_t order, ArchiveMember *member)
{
    Bytes file = archive->file.bytes;
    if (!range_fits(offset, sizeof(MemberHeader), file.size)) {
        damaged(worker, archive, order, "truncated: a member header lies outside the file");
        return NULL;
    }
    const MemberHeader *header = (const MemberHeader *)(file.data + offset);
    uint64_t start = offset + sizeof *header, size;
    if (memcmp(header->end, "`\n", 2) != 0 || !parse_decimal(header->size, sizeof header->size, &size)) {
        damaged(worker, archive, order, "a member header is malformed");
        return NULL;
    }
    if (archive->is_thin && !is_table(header))
        size = 0;
    if (!range_fits(start, size, file.size)) {
        damaged(worker, archive, order, "truncated: a member lies outside the file");
        return NULL;
    }
    *member = (ArchiveMember){.bytes = {file.data + start, size}, .next = align_up(start + size, 2)};
    return header;
}

static const char *read_name(Arena *arena, const Archive *archive, const MemberHeader *header,
                             Bytes *contents)
{
    uint64_t number;
    if (header->name[0] == '/' && parse_decimal(header->name + 1, sizeof header->name - 1, &number)) {
        if (number >= archive->long_names.size)
            return NULL;
        const uint8_t *name = archive->long_names.data + number;
        // GNU ends each name with a newline, and Microsoft with a NUL.
        const uint8_t *end = name, *limit = archive->long_names.data + archive->long_names.size;
        while (end < limit && *end && *end != '\n')
            end++;
        if (end == limit)
            return NULL;
        return arena_text(arena, name, (size_t)(end - name) - (end > name && end[-1] == '/'));
    }
    if (memcmp(header->name, "#1/", 3) == 0 &&
        parse_decimal(header->name + 3, sizeof header->name - 3, &number)) {
        if (number > contents->size)
            return NULL;
        const char *name = arena_text(arena, contents->data, number);
        *contents = (Bytes){contents->data + number, contents->size - number};
        return name;
    }
    size_t length = sizeof header->name;
    while (length && header->name[length - 1] == ' ')
        length--;
    return arena_text(arena, header->name, length - (length && header->name[length - 1] == '/'));
}

static bool read_index(Archive *archive, Bytes index, unsigned word_size)
{
    if (index.size < word_size)
        return false;
    uint64_t count = load_uint(index.data, word_size, true);
    if (count > index.size / word_size - 1)
        return false;
    size_t names_start = (count + 1) * word_size;
    archive->has_index = true;
    archive->index_word_size = word_size;
    archive->index_count = count;
    archive->index_offsets = index.data + word_size;
    archive->index_names = (Bytes){index.data + names_start, index.size - names_start};
    return true;
}

bool archive_open(Worker *worker, const MappedFile *file, uint64_t order, Archive *archive)
{
    *archive = (Archive){.file = *file, .is_thin = file->bytes.data[2] == 't', .first_member = MAGIC_SIZE};
    while (archive->first_member < file->bytes.size) {
        ArchiveMember table;
        const MemberHeader *header = read_header(worker, archive, archive->first_member, order, &table);
        if (!header)
            return false;
        if (!is_table(header))
            break;
        unsigned word_size = header->name[1] == ' ' ? 4 : memcmp(header->name, "/SYM64/", 7) == 0 ? 8 : 0;
        if (header->name[1] == '/')
            archive->long_names = table.bytes;
        else if (word_size && !archive->has_index && !read_index(archive, table.bytes, word_size))
            return damaged(worker, archive, order, "its index is truncated");
        archive->first_member = table.next;
    }
    return true;
}

bool archive_member_at(Worker *worker, const Archive *archive, uint64_t offset, uint64_t order,
                       ArchiveMember *member)
{
    const MemberHeader *header = read_header(worker, archive, offset, order, member);
    if (!header)
        return false;
    member->name = read_name(&worker->arena, archive, header, &member->bytes);
    return member->name || damaged(worker, archive, order, "a member's name lies outside its table");
}

bool archive_load_member(Worker *worker, const Archive *archive, uint64_t offset, uint64_t order,
                         ArchiveMember *member)
{
    if (!archive_member_at(worker, archive, offset, order, member))
        return false;
    if (!archive->is_thin)
        return true;
    Arena *arena = &worker->arena;
    const char *path = path_join(arena, path_directory(arena, archive->file.path), member->name);
    MappedFile file;
    int error = file_open_input(worker, path, &file);
    member->bytes = file.bytes;
    return !error || diag_error(worker, order, "%s: cannot open member %s: %s", archive->file.path, path,
                                describe_errno(arena, error));
}

uint64_t archive_bulk(const Archive *archive)
{
    enum { SAMPLES = 32 };
    Bytes file = archive->file.bytes;
    if (!archive->is_thin || archive->first_member > file.size)
        return file.size;
    // With no contents between them, the headers are an array.
    const MemberHeader *headers = (const MemberHeader *)(file.data + archive->first_member);
    uint64_t count = (file.size - archive->first_member) / sizeof *headers, stride = 1 + count / SAMPLES;
    uint64_t total = 0, size;
    for (uint64_t i = 0; i < count; i += stride)
        if (parse_decimal(headers[i].size, sizeof headers[i].size, &size))
            total += size * stride;
    return total;
}
