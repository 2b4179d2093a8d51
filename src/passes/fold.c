#include "passes/fold.h"

#include "base/pool.h"
#include "passes/interner.h"

#define NODES_PER_TASK 4096
#define SIEVE_CELLS_PER_NODE 2

enum { SEEN_ONCE = 1, SEEN_AGAIN = 2 };

// A record of any of the tables here.
typedef struct {
    const void *bytes;
    uint32_t size;
    _Atomic uint32_t use; // for contents, SEEN_ bits; otherwise 1 + the last contender in its group, or 0
} Entry;

// A node whose contents are not unique.
typedef struct {
    uint32_t node;
    uint32_t entry; // in the table of the step in hand
    const uint32_t *references;
    uint32_t reference_count;
    uint32_t next_in_group; // 1 + a contender with the same entry, or 0
    uint32_t position;      // in Folding.members
    bool is_pending;
} Contender;

// Contenders that are not yet known to differ: a stretch of Folding.members.
typedef struct {
    uint32_t start, size;
} Class;

typedef struct {
    const FoldGraph *graph;
    Worker *worker;
    Interner table;
    _Atomic uint8_t *sieve;
    uint32_t sieve_mask;
    _Atomic uint32_t foldable_count;
    uint32_t *numbers; // by node: its contents' entry, and later as in FoldDescription.contenders
    VEC(Contender) contenders;
    FoldDescription *descriptions; // by worker

    uint32_t *class_of, *members;
    VEC(Class) classes;
    uint32_t *first_referrer, *referrers; // a contender's referrers end where the next one's start
    IndexList pending;                    // contenders that refer to one whose class has changed
} Folding;

void fold_add_bytes(FoldDescription *description, Bytes bytes)
{
    uint32_t count = (uint32_t)(bytes.size / sizeof(uint64_t) + 1);
    fold_add_word(description, bytes.size);
    VEC_RESERVE(description->arena, &description->words, count);
    uint64_t *words = description->words.items + description->words.count;
    words[count - 1] = 0;
    memcpy(words, bytes.data, bytes.size);
    description->words.count += count;
}

static uint32_t task_count(uint32_t items, uint32_t per_task)
{
    return (uint32_t)(((uint64_t)items + per_task - 1) / per_task);
}

static uint32_t task_size(uint32_t items, uint32_t per_task, uint32_t task)
{
    return (uint32_t)min_u64(per_task, items - task * per_task);
}

static Entry *entry_at(const Folding *folding, uint32_t number)
{
    return (Entry *)folding->table.entries + number;
}

static void reserve_entries(Folding *folding, uint32_t count)
{
    interner_make_room(folding->worker, &folding->table, count);
    interner_reserve(&folding->table, count);
}

// ---- Finding the contenders ----

static void sift_outlines(void *context, Worker *worker, uint32_t task)
{
    (void)worker;
    Folding *folding = context;
    const uint32_t *outlines = folding->graph->outlines + (size_t)task * NODES_PER_TASK;
    uint32_t foldable = 0;
    for (uint32_t i = task_size(folding->graph->node_count, NODES_PER_TASK, task); i--;) {
        if (!outlines[i])
            continue;
        foldable++;
        _Atomic uint8_t *cell = &folding->sieve[outlines[i] & folding->sieve_mask];
        if (!(RELAXED(*cell) & SEEN_AGAIN) && atomic_fetch_or_explicit(cell, SEEN_ONCE, memory_order_relaxed))
            atomic_fetch_or_explicit(cell, SEEN_AGAIN, memory_order_relaxed);
    }
    folding->foldable_count += foldable;
}

static void intern_contents(Folding *folding, Worker *worker, const uint32_t *nodes, uint32_t count)
{
    const FoldGraph *graph = folding->graph;
    InternKey keys[INTERN_BATCH];
    uint32_t numbers[INTERN_BATCH];
    for (uint32_t i = 0; i < count; i++) {
        Bytes contents = graph->contents(graph->context, nodes[i]);
        keys[i] = (InternKey){contents.data, (uint32_t)contents.size};
        __builtin_prefetch(contents.data);
    }
    for (uint32_t i = 0; i < count; i++)
        keys[i] = interner_key(&folding->table, keys[i].bytes, keys[i].size, graph->outlines[nodes[i]]);
    interner_add(&folding->table, worker, keys, count, numbers);
    for (uint32_t i = 0; i < count; i++) {
        folding->numbers[nodes[i]] = numbers[i];
        Entry *entry = entry_at(folding, numbers[i]);
        if (!atomic_set_bits(&entry->use, SEEN_ONCE))
            atomic_set_bits(&entry->use, SEEN_AGAIN);
    }
}

static void compare_contents(void *context, Worker *worker, uint32_t task)
{
    Folding *folding = context;
    uint32_t batch[INTERN_BATCH], count = 0, first = task * NODES_PER_TASK;
    uint32_t end = first + task_size(folding->graph->node_count, NODES_PER_TASK, task);
    for (uint32_t node = first; node < end; node++) {
        uint32_t outline = folding->graph->outlines[node];
        if (outline && (RELAXED(folding->sieve[outline & folding->sieve_mask]) & SEEN_AGAIN))
            batch[count++] = node;
        if (count == INTERN_BATCH || (count && node + 1 == end)) {
            intern_contents(folding, worker, batch, count);
            count = 0;
        }
    }
}

static void find_contenders(Folding *folding)
{
    Worker *worker = folding->worker;
    uint32_t node_count = folding->graph->node_count, tasks = task_count(node_count, NODES_PER_TASK);
    uint64_t cells = next_power_of_two(min_u64((uint64_t)node_count * SIEVE_CELLS_PER_NODE, UINT32_MAX));
    folding->sieve = arena_alloc(&worker->arena, cells, 64);
    folding->sieve_mask = (uint32_t)(cells - 1);
    parallel_for(worker, "sift outlines", tasks, sift_outlines, folding);

    folding->numbers = NEW_ARRAY(&worker->arena, uint32_t, node_count);
    interner_init(worker, &folding->table, sizeof(Entry));
    reserve_entries(folding, folding->foldable_count);
    parallel_for(worker, "compare contents", tasks, compare_contents, folding);

    uint32_t count = 0;
    for (uint32_t node = 0; node < node_count; node++) {
        uint32_t *number = &folding->numbers[node];
        if (*number && !(RELAXED(entry_at(folding, *number)->use) & SEEN_AGAIN))
            *number = 0;
        count += *number != 0;
    }
    VEC_RESERVE(&worker->arena, &folding->contenders, count);
    for (uint32_t node = 0; node < node_count; node++) {
        if (folding->numbers[node]) {
            VEC_PUSH(&worker->arena, &folding->contenders, (Contender){node, folding->numbers[node]});
            folding->numbers[node] = folding->contenders.count;
        }
    }
}

// ---- Grouping by description ----

static void *copy_to_arena(Arena *arena, const void *bytes, size_t size)
{
    return size ? memcpy(arena_alloc(arena, size, sizeof(uint32_t)), bytes, size) : NULL;
}

static void describe_contenders(void *context, Worker *worker, uint32_t task)
{
    Folding *folding = context;
    FoldDescription *description = &folding->descriptions[worker->index];
    description->arena = &worker->arena;
    description->contenders = folding->numbers;
    Contender *batch = folding->contenders.items + (size_t)task * INTERN_BATCH;
    for (uint32_t i = 0, count = task_size(folding->contenders.count, INTERN_BATCH, task); i < count; i++) {
        description->words.count = description->references.count = 0;
        fold_add_word(description, batch[i].entry);
        folding->graph->describe(folding->graph->context, worker, batch[i].node, description);
        // One that is too long to compare keeps apart under its own number.
        if (description->words.count > UINT32_MAX / sizeof(uint64_t)) {
            description->words.count = description->references.count = 0;
            fold_add_word(description, ~(uint64_t)batch[i].node);
        }
        batch[i].reference_count = description->references.count;
        batch[i].references = copy_to_arena(&worker->arena, description->references.items,
                                            description->references.count * sizeof(uint32_t));
        InternKey key = interner_key(&folding->table, description->words.items,
                                     description->words.count * (uint32_t)sizeof(uint64_t), 0);
        batch[i].entry = interner_find(&folding->table, key);
        if (!batch[i].entry) {
            key.bytes = copy_to_arena(&worker->arena, key.bytes, key.size);
            interner_add(&folding->table, worker, &key, 1, &batch[i].entry);
        }
    }
}

static void list_referrers(Folding *folding)
{
    Arena *arena = &folding->worker->arena;
    uint32_t count = folding->contenders.count;
    uint32_t *bounds = folding->first_referrer = NEW_ARRAY(arena, uint32_t, (size_t)count + 1);
    VEC_EACH (contender, &folding->contenders)
        for (uint32_t i = 0; i < contender->reference_count; i++)
            bounds[contender->references[i]]++;
    uint64_t total = 0;
    for (uint32_t i = 0; i <= count; i++)
        bounds[i] = (uint32_t)(total += bounds[i]);
    if (total > UINT32_MAX)
        arena_out_of_memory(arena);
    folding->referrers = NEW_ARRAY(arena, uint32_t, total);
    for (uint32_t index = 0; index < count; index++) {
        const Contender *contender = &folding->contenders.items[index];
        for (uint32_t i = 0; i < contender->reference_count; i++)
            folding->referrers[--bounds[contender->references[i]]] = index;
    }
}

static void join_group(Folding *folding, uint32_t index)
{
    Contender *contender = &folding->contenders.items[index];
    Entry *entry = entry_at(folding, contender->entry);
    contender->next_in_group = RELAXED(entry->use);
    atomic_store_explicit(&entry->use, index + 1, memory_order_relaxed);
}

static bool heads_group(const Folding *folding, uint32_t index)
{
    return RELAXED(entry_at(folding, folding->contenders.items[index].entry)->use) == index + 1;
}

static void mark_pending(Folding *folding, uint32_t index)
{
    Contender *contender = &folding->contenders.items[index];
    if (contender->is_pending || folding->classes.items[folding->class_of[index]].size == 1)
        return;
    contender->is_pending = true;
    VEC_PUSH(&folding->worker->arena, &folding->pending, index);
}

static void make_first_classes(Folding *folding)
{
    Arena *arena = &folding->worker->arena;
    Contender *contenders = folding->contenders.items;
    uint32_t count = folding->contenders.count, placed = 0;
    folding->class_of = NEW_ARRAY(arena, uint32_t, count);
    folding->members = NEW_ARRAY(arena, uint32_t, count);
    VEC_RESERVE(arena, &folding->classes, count);
    for (uint32_t i = 0; i < count; i++)
        join_group(folding, i);
    for (uint32_t i = 0; i < count; i++) {
        if (!heads_group(folding, i))
            continue;
        uint32_t start = placed;
        for (uint32_t next = i + 1; next; next = contenders[next - 1].next_in_group) {
            folding->class_of[next - 1] = folding->classes.count;
            contenders[next - 1].position = placed;
            folding->members[placed++] = next - 1;
        }
        VEC_PUSH(arena, &folding->classes, (Class){start, placed - start});
    }
    for (uint32_t i = 0; i < count; i++)
        if (contenders[i].reference_count)
            mark_pending(folding, i);
}

// ---- Splitting classes by what their members refer to ----

static void group_pending(void *context, Worker *worker, uint32_t task)
{
    Folding *folding = context;
    const uint32_t *batch = folding->pending.items + (size_t)task * INTERN_BATCH;
    uint32_t count = task_size(folding->pending.count, INTERN_BATCH, task), numbers[INTERN_BATCH];
    InternKey keys[INTERN_BATCH] = {{0}};
    for (uint32_t i = 0; i < count; i++) {
        const Contender *contender = &folding->contenders.items[batch[i]];
        uint32_t *classes = NEW_ARRAY(&worker->arena, uint32_t, contender->reference_count);
        for (uint32_t j = 0; j < contender->reference_count; j++)
            classes[j] = folding->class_of[contender->references[j]];
        keys[i] =
            interner_key(&folding->table, classes, contender->reference_count * (uint32_t)sizeof *classes,
                         folding->class_of[batch[i]]);
    }
    interner_add(&folding->table, worker, keys, count, numbers);
    for (uint32_t i = 0; i < count; i++) {
        folding->contenders.items[batch[i]].entry = numbers[i];
        folding->contenders.items[batch[i]].is_pending = false;
    }
}

// Parts a group from the rest of its class. Only the smaller side gets a new number, so only its
// referrers need another look.
static void split_off_group(Folding *folding, uint32_t head)
{
    Contender *contenders = folding->contenders.items;
    Class *class = &folding->classes.items[folding->class_of[head]];
    Class rest = *class;
    for (uint32_t next = head + 1; next; next = contenders[next - 1].next_in_group) {
        uint32_t from = contenders[next - 1].position, to = rest.start + --rest.size;
        folding->members[from] = folding->members[to];
        contenders[folding->members[from]].position = from;
        folding->members[to] = next - 1;
        contenders[next - 1].position = to;
    }
    if (!rest.size)
        return;
    Class group = {rest.start + rest.size, class->size - rest.size};
    Class smaller = group.size < rest.size ? group : rest;
    *class = group.size < rest.size ? rest : group;
    VEC_PUSH(&folding->worker->arena, &folding->classes, smaller);
    const uint32_t *members = folding->members + smaller.start;
    for (uint32_t i = 0; i < smaller.size; i++)
        folding->class_of[members[i]] = folding->classes.count - 1;
    for (uint32_t i = 0; i < smaller.size; i++)
        for (uint32_t j = folding->first_referrer[members[i]]; j < folding->first_referrer[members[i] + 1];
             j++)
            mark_pending(folding, folding->referrers[j]);
}

// After the first round, every key holds a class that is new, so no round finds an earlier one's entry.
static void refine_classes(Folding *folding)
{
    Worker *worker = folding->worker;
    interner_init(worker, &folding->table, sizeof(Entry));
    for (IndexList spare = {0}; folding->pending.count;) {
        IndexList round = folding->pending;
        reserve_entries(folding, round.count);
        parallel_for(worker, "split classes", task_count(round.count, INTERN_BATCH), group_pending, folding);
        folding->pending = (IndexList){spare.items, 0, spare.capacity};
        VEC_EACH (index, &round)
            join_group(folding, *index);
        VEC_EACH (index, &round)
            if (heads_group(folding, *index))
                split_off_group(folding, *index);
        spare = round;
    }
}

static FoldList list_folds(const Folding *folding)
{
    Arena *arena = &folding->worker->arena;
    uint32_t *survivors = NEW_ARRAY(arena, uint32_t, folding->classes.count); // 1 + a node, or 0
    FoldList folds = {0};
    VEC_RESERVE(arena, &folds, folding->contenders.count - folding->classes.count);
    for (uint32_t i = 0; i < folding->contenders.count; i++) {
        uint32_t node = folding->contenders.items[i].node, *survivor = &survivors[folding->class_of[i]];
        if (*survivor)
            VEC_PUSH(arena, &folds, (Fold){node, *survivor - 1});
        else
            *survivor = node + 1;
    }
    return folds;
}

FoldList fold_graph(Worker *worker, const FoldGraph *graph)
{
    Folding folding = {graph, worker};
    find_contenders(&folding);
    uint32_t count = folding.contenders.count;
    folding.descriptions = NEW_ARRAY(&worker->arena, FoldDescription, worker->runtime->worker_count);
    interner_init(worker, &folding.table, sizeof(Entry));
    reserve_entries(&folding, count);
    parallel_for(worker, "describe contenders", task_count(count, INTERN_BATCH), describe_contenders,
                 &folding);
    list_referrers(&folding);
    make_first_classes(&folding);
    refine_classes(&folding);
    return list_folds(&folding);
}
