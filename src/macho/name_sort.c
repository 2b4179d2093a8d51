// A sample of the names splits them into buckets, which are sorted in parallel. Within a bucket, a three-way
// quicksort works on eight bytes of each name at a time, since C++ names share long prefixes.
#include "macho/name_sort.h"

#include "base/pool.h"

#define NAMES_PER_TASK 4096
#define MOST_BUCKETS 64
#define SAMPLES_PER_BUCKET 16
#define FEW_NAMES 8

typedef struct {
    uint64_t key; // eight bytes of the name, the first highest
    MachoSymbol *symbol;
} Entry;

typedef struct {
    MachoSymbolList symbols;
    Entry *entries;
    uint8_t *buckets; // by symbol
    const char *splitters[MOST_BUCKETS];
    uint32_t starts[MOST_BUCKETS + 1];
    uint32_t bucket_count; // a power of two
} Sorter;

static void load_keys(Entry *entries, size_t count, uint32_t depth)
{
    for (size_t i = 0; i < count; i++) {
        const MachoSymbol *symbol = entries[i].symbol;
        uint8_t bytes[8] = {0};
        if (symbol->name_size - depth >= sizeof bytes)
            memcpy(bytes, symbol->name + depth, sizeof bytes);
        else
            memcpy(bytes, symbol->name + depth, symbol->name_size - depth);
        entries[i].key = load_uint(bytes, 8, true);
    }
}

// A file's local symbols lie in one array, in the order of its table.
static bool precedes(Entry a, Entry b, uint32_t depth)
{
    if (a.key != b.key)
        return a.key < b.key;
    int order = strcmp(a.symbol->name + depth, b.symbol->name + depth);
    if (!order)
        order = compare_u64(symbol_flags(b.symbol) & SYM_GLOBAL, symbol_flags(a.symbol) & SYM_GLOBAL);
    if (!order)
        order = compare_u64(a.symbol->file->number, b.symbol->file->number);
    return order ? order < 0 : a.symbol < b.symbol;
}

static void insertion_sort(Entry *entries, size_t count, uint32_t depth)
{
    for (size_t i = 1; i < count; i++) {
        Entry entry = entries[i];
        size_t place = i;
        for (; place && precedes(entry, entries[place - 1], depth); place--)
            entries[place] = entries[place - 1];
        entries[place] = entry;
    }
}

static uint64_t median(uint64_t a, uint64_t b, uint64_t c)
{
    return max_u64(min_u64(a, b), min_u64(max_u64(a, b), c));
}

typedef struct {
    Entry *entries;
    size_t count;
    uint32_t depth; // the names agree before it, and the keys are loaded from it
} Range;

// Moves the entries whose keys are below `limit` to the front, without a branch, and returns how many they
// are.
static size_t partition(Entry *entries, size_t count, uint64_t limit)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        Entry entry = entries[i];
        entries[i] = entries[below];
        entries[below] = entry;
        below += entry.key < limit;
    }
    return below;
}

// It calls itself only for the smaller parts, so the stack stays shallow.
static void sort_range(Range range)
{
    while (range.count > FEW_NAMES) {
        Entry *entries = range.entries;
        uint64_t pivot = median(entries[range.count / 4].key, entries[range.count / 2].key,
                                entries[range.count / 4 * 3].key);
        size_t less = partition(entries, range.count, pivot), rest = range.count - less;
        size_t equal = pivot == UINT64_MAX ? rest : partition(entries + less, rest, pivot + 1);
        Range parts[] = {{entries, less, range.depth},
                         {entries + less, equal, range.depth + 8},
                         {entries + less + equal, rest - equal, range.depth}};
        if (!(pivot & 0xff)) {
            insertion_sort(parts[1].entries, equal, range.depth);
            parts[1].count = 0;
        } else if (equal > 1) {
            load_keys(parts[1].entries, equal, parts[1].depth);
        }
        size_t largest = 0;
        for (size_t i = 1; i < COUNT_OF(parts); i++)
            largest = parts[i].count > parts[largest].count ? i : largest;
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            if (i != largest)
                sort_range(parts[i]);
        range = parts[largest];
    }
    insertion_sort(range.entries, range.count, range.depth);
}

static void sort_entries(Entry *entries, size_t count)
{
    load_keys(entries, count, 0);
    sort_range((Range){entries, count});
}

static void choose_splitters(Sorter *sorter)
{
    uint32_t count = sorter->bucket_count * SAMPLES_PER_BUCKET;
    for (uint32_t i = 0; i < count; i++)
        sorter->entries[i].symbol = sorter->symbols.items[(uint64_t)i * sorter->symbols.count / count];
    sort_entries(sorter->entries, count);
    for (size_t i = 0; i < sorter->bucket_count; i++)
        sorter->splitters[i] = sorter->entries[i * SAMPLES_PER_BUCKET].symbol->name;
}

static void choose_buckets(void *context, Worker *worker, uint32_t index)
{
    (void)worker;
    Sorter *sorter = context;
    size_t first = (size_t)index * NAMES_PER_TASK;
    for (size_t i = first; i < min_u64(first + NAMES_PER_TASK, sorter->symbols.count); i++) {
        uint32_t bucket = 0;
        for (uint32_t step = sorter->bucket_count / 2; step; step /= 2)
            bucket +=
                strcmp(sorter->splitters[bucket + step], sorter->symbols.items[i]->name) <= 0 ? step : 0;
        sorter->buckets[i] = (uint8_t)bucket;
    }
}

static void sort_bucket(void *context, Worker *worker, uint32_t bucket)
{
    (void)worker;
    Sorter *sorter = context;
    uint32_t start = sorter->starts[bucket], end = sorter->starts[bucket + 1];
    sort_entries(sorter->entries + start, end - start);
    for (uint32_t i = start; i < end; i++)
        sorter->symbols.items[i] = sorter->entries[i].symbol;
}

MachoSymbolList macho_join_by_name(Worker *worker, const WorkerSymbols *lists)
{
    Arena *arena = &worker->arena;
    Sorter sorter = {0};
    for (uint32_t i = 0; i < worker->runtime->worker_count; i++) {
        VEC_RESERVE(arena, &sorter.symbols, lists[i].symbols.count);
        VEC_EACH (symbol, &lists[i].symbols)
            VEC_PUSH(arena, &sorter.symbols, *symbol);
    }
    uint32_t count = sorter.symbols.count, tasks = count / NAMES_PER_TASK + 1;
    sorter.entries = NEW_ARRAY(arena, Entry, count);
    sorter.buckets = NEW_ARRAY(arena, uint8_t, count);
    sorter.bucket_count = (uint32_t)min_u64(next_power_of_two(tasks), MOST_BUCKETS);
    if (sorter.bucket_count > 1) {
        choose_splitters(&sorter);
        parallel_for(worker, "bucket names", tasks, choose_buckets, &sorter);
    }
    uint32_t next[MOST_BUCKETS];
    for (uint32_t i = 0; i < count; i++)
        sorter.starts[sorter.buckets[i] + 1]++;
    for (uint32_t i = 0; i < sorter.bucket_count; i++)
        sorter.starts[i + 1] += next[i] = sorter.starts[i];
    for (uint32_t i = 0; i < count; i++)
        sorter.entries[next[sorter.buckets[i]]++].symbol = sorter.symbols.items[i];
    parallel_for(worker, "sort names", sorter.bucket_count, sort_bucket, &sorter);
    return sorter.symbols;
}
