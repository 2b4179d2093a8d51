// The build compiles this file with -mavx2 on x86-64, which is how xxHash chooses its code.
#include "base/content_hash.h"

#include "base/hash.h"

ContentHash content_hash_avx2(const void *bytes, size_t size)
{
    ContentHash hash;
    XXH128_canonicalFromHash((XXH128_canonical_t *)hash.bytes, XXH3_128bits(bytes, size));
    return hash;
}
