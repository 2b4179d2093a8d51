#include "base/tar.h"

#include "base/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <tar.h>

#define BLOCK_SIZE 512
#define EXTENDED_HEADER_TYPE 'x'
#define LARGEST_PLAIN_SIZE 077777777777

typedef struct {
    char name[100], mode[8], user[8], group[8], size[12], time[12], checksum[8], type, link[100];
    char magic[TMAGLEN], version[TVERSLEN], unused[247];
} Header;

_Static_assert(sizeof(Header) == BLOCK_SIZE, "a header is one block");

static const char zeros[TAR_END_SIZE];

static int write_entry(int descriptor, char type, const char *name, Bytes contents)
{
    Header header = {.mode = "0000644",
                     .user = "0000000",
                     .group = "0000000",
                     .time = "00000000000",
                     .type = type,
                     .magic = TMAGIC,
                     .version = {'0', '0'}};
    memcpy(header.name, name, strnlen(name, sizeof header.name));
    (void)snprintf(header.size, sizeof header.size, "%011" PRIo64,
                   contents.size & (uint64_t)LARGEST_PLAIN_SIZE);
    memset(header.checksum, ' ', sizeof header.checksum);
    unsigned sum = 0;
    for (size_t i = 0; i < sizeof header; i++)
        sum += ((const uint8_t *)&header)[i];
    (void)snprintf(header.checksum, sizeof header.checksum, "%06o", sum & 0777777);

    int error = write_stream(descriptor, &header, sizeof header);
    error = error ? error : write_stream(descriptor, contents.data, contents.size);
    return error ? error
                 : write_stream(descriptor, zeros, align_up(contents.size, BLOCK_SIZE) - contents.size);
}

// A record starts with its own length, the digits included.
static void add_record(Arena *arena, TextBuffer *records, const char *key, const char *value)
{
    size_t rest = strlen(key) + strlen(value) + strlen(" =\n"), length = rest + 1;
    for (size_t power = 10; length >= power; power *= 10)
        length++;
    text_format(arena, records, "%zu %s=%s\n", length, key, value);
}

int tar_write_file(Arena *arena, int descriptor, const char *name, Bytes contents)
{
    TextBuffer records = {0};
    if (strlen(name) > sizeof((Header){0}).name)
        add_record(arena, &records, "path", name);
    if ((uint64_t)contents.size > LARGEST_PLAIN_SIZE)
        add_record(arena, &records, "size", arena_format(arena, "%zu", contents.size));
    int error = records.count ? write_entry(descriptor, EXTENDED_HEADER_TYPE, "PaxHeader",
                                            (Bytes){(const uint8_t *)records.items, records.count})
                              : 0;
    return error ? error : write_entry(descriptor, REGTYPE, name, contents);
}

int tar_write_end(int descriptor)
{
    return write_stream(descriptor, zeros, sizeof zeros);
}
