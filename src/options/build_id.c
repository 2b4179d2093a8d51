#include "options/build_id.h"

#include "base/content_hash.h"
#include "base/diag.h"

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

Bytes build_id_before_hashing(Worker *worker, const Options *options)
{
    if (options->build_id == BUILD_ID_GIVEN)
        return options->given_build_id;
    uint8_t *id = NEW(&worker->arena, Digest)->bytes;
    if (options->build_id != BUILD_ID_UUID)
        return (Bytes){id, build_id_digest_size(options->build_id)};
    if (getentropy(id, UUID_SIZE) != 0)
        diag_error(worker, 0, "cannot make a random build ID: %s", describe_errno(&worker->arena, errno));
    // Version 4, variant 1.
    id[6] = (id[6] & 0x0f) | 0x40;
    id[8] = (id[8] & 0x3f) | 0x80;
    return (Bytes){id, UUID_SIZE};
}
