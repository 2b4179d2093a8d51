#include "elf/synthetic/build_id.h"

#include "elf/synthetic/internal.h"
#include "elf/synthetic/record_buffer.h"

void size_build_id(Link *link)
{
    const Options *options = link->options;
    if (options->build_id == BUILD_ID_NONE)
        return;
    Bytes id = build_id_before_hashing(link->worker, options);
    RecordBuffer out = {link};
    record_put(&out, 4, 4);
    record_put(&out, id.size, 4);
    record_put(&out, NT_GNU_BUILD_ID, 4);
    text_append(link->arena, &out.bytes, "GNU", 4);
    text_append(link->arena, &out.bytes, id.data, id.size);
    record_pad(&out, 4);
    synthetic_use(link, SYNTHETIC_BUILD_ID, out.bytes.count, out.bytes.items);
}
