// .eh_frame_hdr in a patched output. A binary search does not mind an entry that is repeated, so one that
// goes becomes a copy of its neighbour, and a new one takes the nearest such copy. Only the stretch of
// the table between them moves.
#include "elf/relink/relink.h"

#include "base/bisect.h"
#include "base/sort.h"
#include "elf/synthetic/frame_index.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/tally.h"

typedef struct {
    Relink *relink;
    uint64_t start; // the file offset of the first entry
    uint64_t count, capacity;
} Table;

// In the form of the keys that gather_frame_keys() makes, which sort by address.
static uint64_t key_at(const Table *table, uint64_t index)
{
    uint64_t entry = patch_load(&table->relink->output, table->start + 8 * index, 8);
    return (entry << 32 | entry >> 32) ^ (uint64_t)1 << 63;
}

static void put_key(const Table *table, uint64_t index, uint64_t key)
{
    key ^= (uint64_t)1 << 63;
    patch_store(&table->relink->output, table->start + 8 * index, key << 32 | key >> 32, 8);
}

static uint64_t first_from(const Table *table, uint64_t key)
{
    uint64_t index = 0;
    BISECT(index, table->count, key_at(table, index) < key);
    return index;
}

static uint64_t key_of_address(const Table *table, uint64_t address)
{
    int64_t distance = (int64_t)(address - synthetic_address(table->relink->link, SYNTHETIC_EH_FRAME_HDR));
    return distance < INT32_MIN   ? 0
           : distance > INT32_MAX ? UINT64_MAX
                                  : (uint64_t)(distance - INT32_MIN) << 32;
}

static void remove_entries(Table *table, uint64_t address, uint64_t size)
{
    uint64_t first = first_from(table, key_of_address(table, address)),
             end = first_from(table, key_of_address(table, address + size));
    if (end == table->count)
        table->count = first;
    uint64_t neighbour = first < table->count ? key_at(table, first ? first - 1 : end) : 0;
    for (uint64_t index = first; index < min_u64(end, table->count); index++)
        put_key(table, index, neighbour);
}

// Merges keys into the shortest stretch that has enough repeats for all that belong in it. Returns how
// many it took.
static uint64_t insert_some(Table *table, const uint64_t *keys, uint64_t count)
{
    // The stretch starts with the repeats of the entry before.
    uint64_t end = first_from(table, keys[0]),
             first = end ? first_from(table, key_at(table, end - 1)) + 1 : 0, taken = 0;
    VEC(uint64_t) merged = {0};
    for (uint64_t last = end ? key_at(table, end - 1) : 0;; end++) {
        uint64_t next = end < table->count ? key_at(table, end) : UINT64_MAX;
        if (next == last && end < table->count)
            continue;
        while (taken < count && (keys[taken] <= next))
            VEC_PUSH(table->relink->arena, &merged, keys[taken++]);
        if (end >= table->count || merged.count <= end - first)
            break;
        VEC_PUSH(table->relink->arena, &merged, last = next);
    }
    if (end >= table->count)
        end = table->count = first + merged.count;
    for (uint64_t index = first; index < min_u64(end, table->capacity) && merged.count; index++)
        put_key(table, index, merged.items[min_u64(index - first, merged.count - 1)]);
    return taken;
}

static int compare_keys(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

void update_frame_index(Relink *relink)
{
    const Link *link = relink->link;
    if (!synthetic_is_live(link, SYNTHETIC_EH_FRAME_HDR))
        return;
    Space *space = synthetic_space(relink, SYNTHETIC_EH_FRAME_HDR);
    Table table = {relink, space->stored.file_offset + FRAME_INDEX_HEADER_SIZE,
                   (max_u64(space->stored.size, FRAME_INDEX_HEADER_SIZE) - FRAME_INDEX_HEADER_SIZE) / 8,
                   (space->stored.capacity - FRAME_INDEX_HEADER_SIZE) / 8};
    VEC_EACH (participant, &relink->participants) {
        VEC_EACH (range, &(*participant)->old_ranges) {
            const OutputSection *output = link->outputs.items[range->output];
            if ((output->flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC)
                remove_entries(&table, output->address + range->offset, range->size);
        }
    }
    uint64_t *keys = link->tables->frame_index, count = link->tables->total[SHARE_FDES];
    sort_stable(relink->arena, keys, count, sizeof *keys, compare_keys, NULL);
    for (uint64_t done = 0; done < count && table.count <= table.capacity && !relink->output.overrun;)
        done += insert_some(&table, keys + done, count - done);
    space_resize(relink, space, FRAME_INDEX_HEADER_SIZE + 8 * table.count);
    patch_store(&relink->output, table.start - 4, table.count, 4);
}
