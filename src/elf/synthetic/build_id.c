#include "elf/synthetic/build_id.h"

#include "base/content_hash.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/record_buffer.h"

#include <errno.h>
#include <nettle/md5.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <unistd.h>

#define UUID_SIZE 16

size_t build_id_digest_size(BuildIdKind kind)
{
    switch (kind) {
    case BUILD_ID_FAST:
        return sizeof(ContentHash);
    case BUILD_ID_MD5:
        return MD5_DIGEST_SIZE;
    case BUILD_ID_SHA1:
        return SHA1_DIGEST_SIZE;
    case BUILD_ID_SHA256:
        return SHA256_DIGEST_SIZE;
    default:
        return 0;
    }
}

Digest build_id_digest(BuildIdKind kind, const void *bytes, size_t size)
{
    Digest digest = {{0}};
    if (kind == BUILD_ID_MD5) {
        struct md5_ctx state;
        md5_init(&state);
        md5_update(&state, size, bytes);
        md5_digest(&state, MD5_DIGEST_SIZE, digest.bytes);
    } else if (kind == BUILD_ID_SHA1) {
        struct sha1_ctx state;
        sha1_init(&state);
        sha1_update(&state, size, bytes);
        sha1_digest(&state, SHA1_DIGEST_SIZE, digest.bytes);
    } else if (kind == BUILD_ID_SHA256) {
        struct sha256_ctx state;
        sha256_init(&state);
        sha256_update(&state, size, bytes);
        sha256_digest(&state, SHA256_DIGEST_SIZE, digest.bytes);
    } else {
        ContentHash hash = content_hash(bytes, size);
        memcpy(digest.bytes, &hash, sizeof hash);
    }
    return digest;
}

void size_build_id(Link *link)
{
    const Options *options = link->options;
    if (options->build_id == BUILD_ID_NONE)
        return;
    Digest placeholder = {{0}};
    Bytes id = {placeholder.bytes, build_id_digest_size(options->build_id)};
    if (options->build_id == BUILD_ID_GIVEN)
        id = options->given_build_id;
    if (options->build_id == BUILD_ID_UUID) {
        id.size = UUID_SIZE;
        if (getentropy(placeholder.bytes, UUID_SIZE) != 0)
            diag_error(link->worker, 0, "cannot make a random build ID: %s",
                       describe_errno(link->arena, errno));
        // Version 4, variant 1.
        placeholder.bytes[6] = (placeholder.bytes[6] & 0x0f) | 0x40;
        placeholder.bytes[8] = (placeholder.bytes[8] & 0x3f) | 0x80;
    }
    RecordBuffer out = {link};
    record_put(&out, 4, 4);
    record_put(&out, id.size, 4);
    record_put(&out, NT_GNU_BUILD_ID, 4);
    text_append(link->arena, &out.bytes, "GNU", 4);
    text_append(link->arena, &out.bytes, id.data, id.size);
    record_pad(&out, 4);
    synthetic_use(link, SYNTHETIC_BUILD_ID, out.bytes.count, out.bytes.items);
}
