// A linker's signature is a SuperBlob that holds one CodeDirectory. All of it is big-endian.
#include "macho/linkedit/signature.h"

#include <nettle/sha2.h>

#define SUPER_BLOB_MAGIC 0xfade0cc0
#define SUPER_BLOB_SIZE 20
#define DIRECTORY_MAGIC 0xfade0c02
#define DIRECTORY_SIZE 88
#define VERSION_WITH_EXECUTABLE_SEGMENT 0x20400
#define FLAG_AD_HOC 0x2
#define FLAG_LINKER_SIGNED 0x20000 // tools that edit the file may sign it again
#define HASH_TYPE_SHA256 2
#define SEGMENT_IS_MAIN_BINARY 1

static uint8_t *put(uint8_t *out, uint64_t value, unsigned size)
{
    store_uint(out, value, size, true);
    return out + size;
}

Signature signature_new(Arena *arena, const char *identifier, uint64_t signed_size, uint64_t text_size,
                        bool is_executable)
{
    uint64_t pages = align_up(signed_size, SIGNATURE_PAGE) / SIGNATURE_PAGE;
    uint64_t hashes_offset = DIRECTORY_SIZE + strlen(identifier) + 1;
    uint64_t directory_size = hashes_offset + pages * SHA256_DIGEST_SIZE;
    uint64_t size = align_up(SUPER_BLOB_SIZE + directory_size, 8);
    uint8_t *bytes = arena_alloc(arena, size, 8), *out = bytes;

    out = put(out, SUPER_BLOB_MAGIC, 4);
    out = put(out, SUPER_BLOB_SIZE + directory_size, 4);
    out = put(out, 1, 4); // blobs
    out = put(out, 0, 4); // the slot of a CodeDirectory
    out = put(out, SUPER_BLOB_SIZE, 4);

    out = put(out, DIRECTORY_MAGIC, 4);
    out = put(out, directory_size, 4);
    out = put(out, VERSION_WITH_EXECUTABLE_SEGMENT, 4);
    out = put(out, FLAG_AD_HOC | FLAG_LINKER_SIGNED, 4);
    out = put(out, hashes_offset, 4);
    out = put(out, DIRECTORY_SIZE, 4); // the identifier's offset
    out = put(out, 0, 4);              // special slots
    out = put(out, pages, 4);
    out = put(out, signed_size, 4);
    out = put(out, SHA256_DIGEST_SIZE, 1);
    out = put(out, HASH_TYPE_SHA256, 1);
    out = put(out, 0, 1); // not a platform binary
    out = put(out, (unsigned)__builtin_ctzll(SIGNATURE_PAGE), 1);
    out += 24;            // no scatter vector, team or 64-bit limit
    out = put(out, 0, 8); // __TEXT's offset
    out = put(out, text_size, 8);
    out = put(out, is_executable ? SEGMENT_IS_MAIN_BINARY : 0, 8);
    return (Signature){bytes, size, mempcpy(out, identifier, strlen(identifier) + 1), signed_size};
}

void signature_hash(const Signature *signature, uint64_t offset, const uint8_t *bytes, uint64_t size)
{
    struct sha256_ctx state;
    sha256_init(&state);
    for (uint64_t done = 0; done < size; done += SIGNATURE_PAGE) {
        sha256_update(&state, min_u64(size - done, SIGNATURE_PAGE), bytes + done);
        sha256_digest(&state, SHA256_DIGEST_SIZE,
                      signature->hashes + (offset + done) / SIGNATURE_PAGE * SHA256_DIGEST_SIZE);
    }
}
