#include "base/content_hash.h"

#include "base/hash.h"

ContentHash content_hash(const void *bytes, size_t size)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return content_hash_avx2(bytes, size);
#endif
    ContentHash hash;
    XXH128_canonicalFromHash((XXH128_canonical_t *)hash.bytes, XXH3_128bits(bytes, size));
    return hash;
}
