// When strings are sorted from their ends, each comes right after one that it ends, if there is any.
// Strings whose last characters differ cannot match, so each last character is a task.
#include "passes/tails.h"

#include "base/pool.h"
#include "base/sort.h"

#define BUCKETS 256

typedef struct {
    uint64_t ending; // the eight bytes before the last, the latest of them highest
    const uint8_t *end;
    uint32_t size, number;
    uint32_t input, space;
} Candidate;

typedef struct {
    MergeSet *set;
    VEC(Candidate) candidates[BUCKETS];
    TailList tails[BUCKETS];
} Search;

static uint64_t bytes_before(const Candidate *candidate, uint32_t skipped)
{
    uint8_t bytes[sizeof(uint64_t)] = {0};
    uint32_t left = candidate->size - skipped;
    if (left >= sizeof bytes)
        return load_uint(candidate->end - skipped - sizeof bytes, sizeof bytes, false);
    memcpy(bytes + sizeof bytes - left, candidate->end - candidate->size, left);
    return load_uint(bytes, sizeof bytes, false);
}

// Longer strings come before their tails.
static int compare_candidates(const void *first, const void *second, const void *context)
{
    (void)context;
    const Candidate *a = first, *b = second;
    if (a->space != b->space)
        return compare_u64(a->space, b->space);
    if (a->ending != b->ending)
        return compare_u64(b->ending, a->ending);
    for (uint64_t done = 1 + sizeof(uint64_t); done < a->size && done < b->size; done += sizeof(uint64_t)) {
        uint64_t from_a = bytes_before(a, (uint32_t)done), from_b = bytes_before(b, (uint32_t)done);
        if (from_a != from_b)
            return compare_u64(from_b, from_a);
    }
    return compare_u64(b->size, a->size);
}

static void search_bucket(void *context, Worker *worker, uint32_t bucket)
{
    Search *search = context;
    const MergeInput *inputs = search->set->inputs;
    MergedPiece *pieces = search->set->table.entries;
    sort_stable(&worker->arena, search->candidates[bucket].items, search->candidates[bucket].count,
                sizeof(Candidate), compare_candidates, NULL);
    const Candidate *host = NULL;
    VEC_EACH (candidate, &search->candidates[bucket]) {
        const MergeInput *input = &inputs[candidate->input];
        uint32_t size = candidate->size;
        if (!host || host->space != candidate->space || host->size < size ||
            ((host->size - size) & (input->alignment - 1)) ||
            memcmp(host->end - size, candidate->end - size, size)) {
            host = candidate;
            continue;
        }
        VEC_PUSH(&worker->arena, &search->tails[bucket],
                 (Tail){candidate->number, host->number, host->size - size});
        atomic_store_explicit(&pieces[candidate->number].owner, ~host->input, memory_order_relaxed);
    }
}

void find_tails(Worker *worker, MergeSet *set)
{
    Search *search = NEW(&worker->arena, Search);
    search->set = set;
    const MergedPiece *pieces = set->table.entries;
    for (uint32_t index = 0; index < set->input_count; index++) {
        const MergeInput *input = &set->inputs[index];
        for (uint32_t i = 0; input->is_strings && i < input->owned_count; i++) {
            OwnedPiece owned = input->owned[i];
            if (RELAXED(pieces[owned.number].owner) != ~index)
                continue;
            Candidate candidate = {
                0, input->bytes + owned.offset + owned.size, owned.size, owned.number, index, input->space};
            candidate.ending = bytes_before(&candidate, 1);
            VEC_PUSH(&worker->arena, &search->candidates[candidate.ending >> 56], candidate);
        }
    }
    parallel_for(worker, "find tails", BUCKETS, search_bucket, search);
    set->is_tail = NEW_ARRAY(&worker->arena, bool, set->table.limit);
    for (unsigned bucket = 0; bucket < BUCKETS; bucket++) {
        VEC_EACH (tail, &search->tails[bucket]) {
            VEC_PUSH(&worker->arena, &set->tails, *tail);
            set->is_tail[tail->number] = true;
        }
    }
}
