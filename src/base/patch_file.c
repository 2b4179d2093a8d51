#include "base/patch_file.h"

#include "base/output_file.h"

#include <errno.h>
#include <sys/mman.h>

int patch_open(Worker *worker, PatchFile *file, int descriptor, uint64_t size)
{
    _Atomic uint8_t *dirty = NEW_ARRAY(&worker->arena, _Atomic uint8_t, patch_page_count(size));
    VEC_RESERVE(&worker->arena, &worker->mappings, 1);
    uint8_t *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return errno;
    *file = (PatchFile){bytes, size, dirty, .mapping = worker->mappings.count};
    VEC_PUSH(&worker->arena, &worker->mappings, (Bytes){bytes, size});
    return 0;
}

void patch_close(Worker *worker, PatchFile *file)
{
    if (!file->bytes)
        return;
    munmap(file->bytes, file->size);
    worker->mappings.items[file->mapping] = (Bytes){0};
    *file = (PatchFile){0};
}

const uint8_t *patch_view(PatchFile *file, uint64_t offset, uint64_t size)
{
    if (LIKELY(range_fits(offset, size, file->size)))
        return file->bytes + offset;
    file->overrun = true;
    return NULL;
}

void patch_read(PatchFile *file, uint64_t offset, void *to, uint64_t size)
{
    const uint8_t *from = patch_view(file, offset, size);
    if (from)
        memcpy(to, from, size);
    else
        memset(to, 0, size);
}

// Reading a page first is cheap, and spares both the private copy and the write if it stays the same.
void patch_write(PatchFile *file, uint64_t offset, const void *bytes, uint64_t size)
{
    if (!patch_view(file, offset, size))
        return;
    for (const uint8_t *from = bytes; size;) {
        uint64_t part = min_u64(size, PATCH_PAGE - offset % PATCH_PAGE);
        if (memcmp(file->bytes + offset, from, part) != 0) {
            memcpy(file->bytes + offset, from, part);
            atomic_store_explicit(&file->dirty[offset / PATCH_PAGE], 1, memory_order_relaxed);
        }
        from += part;
        offset += part;
        size -= part;
    }
}

void patch_fill(PatchFile *file, uint64_t offset, uint8_t byte, uint64_t size)
{
    if (!patch_view(file, offset, size))
        return;
    uint8_t pattern[PATCH_PAGE];
    memset(pattern, byte, min_u64(size, sizeof pattern));
    for (uint64_t done = 0; done < size; done += sizeof pattern)
        patch_write(file, offset + done, pattern, min_u64(size - done, sizeof pattern));
}

uint64_t patch_load(PatchFile *file, uint64_t offset, unsigned size)
{
    const uint8_t *field = patch_view(file, offset, size);
    return field ? load_uint(field, size, HOST_IS_BIG_ENDIAN) : 0;
}

void patch_store(PatchFile *file, uint64_t offset, uint64_t value, unsigned size)
{
    uint8_t field[8];
    store_uint(field, value, size, HOST_IS_BIG_ENDIAN);
    patch_write(file, offset, field, size);
}

bool patch_next_run(const PatchFile *file, PatchRun *run)
{
    const uint8_t *dirty = (const uint8_t *)file->dirty;
    uint64_t pages = patch_page_count(file->size), next = patch_page_count(run->offset + run->size);
    const uint8_t *first = next < pages ? memchr(dirty + next, 1, pages - next) : NULL;
    if (!first)
        return false;
    const uint8_t *end = memchr(first, 0, pages - (size_t)(first - dirty));
    run->offset = (uint64_t)(first - dirty) * PATCH_PAGE;
    run->size = (end ? (uint64_t)(end - dirty) * PATCH_PAGE : file->size) - run->offset;
    return true;
}

int patch_flush(const PatchFile *file, int descriptor, uint64_t *written)
{
    for (PatchRun run = {0}; patch_next_run(file, &run); *written += run.size) {
        int error = write_fully(descriptor, run.offset, file->bytes + run.offset, run.size);
        if (error)
            return error;
    }
    return 0;
}
