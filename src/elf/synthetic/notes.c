#include "elf/synthetic/notes.h"

#include "elf/synthetic/internal.h"
#include "elf/synthetic/record_buffer.h"

#define NOTE_PACKAGING_METADATA 0xcafe1a7e

void use_note(Link *link, SyntheticKind kind, const char *owner, uint32_t type, Bytes descriptor)
{
    RecordBuffer out = {link};
    record_put(&out, strlen(owner) + 1, 4);
    record_put(&out, descriptor.size, 4);
    record_put(&out, type, 4);
    text_append(link->arena, &out.bytes, owner, strlen(owner) + 1);
    record_pad(&out, 4);
    text_append(link->arena, &out.bytes, descriptor.data, descriptor.size);
    record_pad(&out, 4);
    synthetic_use(link, kind, out.bytes.count, out.bytes.items);
}

void size_build_id(Link *link)
{
    if (link->options->build_id != BUILD_ID_NONE)
        use_note(link, SYNTHETIC_BUILD_ID, "GNU", NT_GNU_BUILD_ID,
                 build_id_before_hashing(link->worker, link->options));
}

void size_package_note(Link *link)
{
    const char *json = link->options->package_metadata;
    if (json)
        use_note(link, SYNTHETIC_PACKAGE_NOTE, "FDO", NOTE_PACKAGING_METADATA,
                 (Bytes){(const uint8_t *)json, strlen(json) + 1});
}
