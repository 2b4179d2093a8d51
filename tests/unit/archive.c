// The forms of archive that GNU ar does not write for small inputs, and archives that are cut short.
#include "base/archive.h"

#include "support.h"

static void add_member(Arena *arena, TextBuffer *file, const char *name, const char *contents, size_t size)
{
    text_format(arena, file, "%-16s%-12d%-6d%-6d%-8d%-10zu`\n", name, 0, 0, 0, 644, size);
    text_append(arena, file, contents, size);
    text_append(arena, file, "\n", size % 2);
}

enum { FIRST_MEMBER = 8 + (60 + 20) + (60 + 26) };

static TextBuffer sample_archive(Arena *arena)
{
    TextBuffer file = {0};
    char index[20] = {[7] = 1, [15] = (char)FIRST_MEMBER, [16] = 'f', 'o', 'o'};
    text_format(arena, &file, "!<arch>\n");
    add_member(arena, &file, "/SYM64/", index, sizeof index);
    add_member(arena, &file, "//", "a long name with spaces.o\n", 26);
    add_member(arena, &file, "short.o/", "odd", 3);
    add_member(arena, &file, "/0", "even", 4);
    add_member(arena, &file, "#1/8", "bsd.o\0\0\0body", 12);
    return file;
}

// "NAME=CONTENTS;" for each member, or null if the archive is refused.
static const char *list_members(Worker *worker, Bytes bytes, Archive *archive)
{
    TextBuffer list = {0};
    text_append(&worker->arena, &list, "", 0);
    if (!archive_open(worker, &(MappedFile){.path = "sample.a", .bytes = bytes}, 0, archive))
        return NULL;
    ArchiveMember member;
    for (uint64_t offset = archive->first_member; offset < bytes.size; offset = member.next) {
        if (!archive_member_at(worker, archive, offset, 0, &member))
            return NULL;
        text_format(&worker->arena, &list, "%s=%s;", member.name,
                    arena_text(&worker->arena, member.bytes.data, member.bytes.size));
    }
    return list.items;
}

static const char all_members[] = "short.o=odd;a long name with spaces.o=even;bsd.o=body;";

static void every_form_of_name_and_the_wide_index_are_read(void **state)
{
    Worker *worker = *state;
    TextBuffer file = sample_archive(&worker->arena);
    Archive archive;
    assert_string_equal(list_members(worker, unterminated(worker, file.items, file.count), &archive),
                        all_members);
    assert_int_equal(archive.index_count, 1);
    assert_int_equal(archive_index_offset(&archive, 0), archive.first_member);
    assert_string_equal(archive.index_names.data, "foo");
}

static void an_archive_cut_anywhere_gives_whole_members_or_an_error(void **state)
{
    Worker *worker = *state;
    TextBuffer file = sample_archive(&worker->arena);
    for (size_t size = strlen("!<arch>\n"); size < file.count; size++) {
        Archive archive;
        const char *members = list_members(worker, unterminated(worker, file.items, size), &archive);
        if (members)
            assert_true(starts_with(all_members, members) && !same_text(all_members, members));
        else
            assert_contains(take_error(worker), "sample.a: damaged archive: truncated");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKER_TEST(every_form_of_name_and_the_wide_index_are_read),
        WORKER_TEST(an_archive_cut_anywhere_gives_whole_members_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
