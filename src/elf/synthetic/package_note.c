#include "elf/synthetic/package_note.h"

#include "elf/synthetic/internal.h"
#include "elf/synthetic/record_buffer.h"

#define NOTE_PACKAGING_METADATA 0xcafe1a7e

void size_package_note(Link *link)
{
    const char *json = link->options->package_metadata;
    if (!json)
        return;
    RecordBuffer out = {link};
    record_put(&out, sizeof "FDO", 4);
    record_put(&out, strlen(json) + 1, 4);
    record_put(&out, NOTE_PACKAGING_METADATA, 4);
    text_append(link->arena, &out.bytes, "FDO", sizeof "FDO");
    text_append(link->arena, &out.bytes, json, strlen(json) + 1);
    record_pad(&out, 4);
    synthetic_use(link, SYNTHETIC_PACKAGE_NOTE, out.bytes.count, out.bytes.items);
}
