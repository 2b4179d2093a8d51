// The parallel engines of src/passes, each against a plain serial model.
#include "base/name_map.h"
#include "base/pool.h"
#include "passes/interner.h"
#include "passes/merge.h"
#include "passes/worklist.h"

#include "support.h"

enum { THREADS = 4 };

// ---- Interning ----

enum { NAME_COUNT = 20000, BATCH_COUNT = 1000 };

typedef struct {
    Interner table;
    const char *names[NAME_COUNT];
    uint32_t chosen[BATCH_COUNT][INTERN_BATCH], numbers[BATCH_COUNT][INTERN_BATCH];
} Interning;

// Each name is used in two spaces.
static InternKey key_of(const Interning *job, uint32_t choice)
{
    const char *name = job->names[choice / 2];
    return interner_key(&job->table, name, (uint32_t)strlen(name), choice % 2);
}

static bool intern_batch(void *context, Worker *worker, uint32_t batch)
{
    Interning *job = context;
    if (!interner_reserve(&job->table, INTERN_BATCH))
        return false;
    InternKey keys[INTERN_BATCH];
    for (size_t i = 0; i < INTERN_BATCH; i++)
        keys[i] = key_of(job, job->chosen[batch][i]);
    uint32_t added = interner_add(&job->table, worker, keys, INTERN_BATCH, job->numbers[batch]);
    interner_release(&job->table, INTERN_BATCH - added);
    return true;
}

static void equal_keys_and_only_those_share_a_number_as_the_table_grows(void **state)
{
    Worker *worker = *state;
    Interning *job = NEW(&worker->arena, Interning);
    uint64_t seed = 1;
    for (uint32_t i = 0; i < NAME_COUNT; i++)
        job->names[i] = arena_format(&worker->arena, "%.0u", i);
    for (size_t batch = 0; batch < BATCH_COUNT; batch++)
        for (size_t i = 0; i < INTERN_BATCH; i++)
            job->chosen[batch][i] = random_below(&seed, 2 * NAME_COUNT);
    pool_start(worker, THREADS);
    interner_init(worker, &job->table, 16);
    interner_run(worker, &job->table, "intern", BATCH_COUNT, intern_batch, job);

    uint32_t *choice_by_number = NEW_ARRAY(&worker->arena, uint32_t, job->table.limit);
    for (size_t batch = 0; batch < BATCH_COUNT; batch++) {
        for (size_t i = 0; i < INTERN_BATCH; i++) {
            uint32_t choice = job->chosen[batch][i], number = job->numbers[batch][i];
            assert_in_range(number, 1, job->table.limit - 1);
            assert_int_equal(interner_find(&job->table, key_of(job, choice)), number);
            assert_true(choice_by_number[number] == 0 || choice_by_number[number] == choice + 1);
            choice_by_number[number] = choice + 1;
        }
    }
    assert_int_equal(interner_find(&job->table, interner_key(&job->table, "absent", 6, 0)), 0);
}

// ---- Merging ----

typedef struct {
    uint32_t entry_size, alignment;
    bool is_strings;
} MergeForm;

// A small alphabet makes for many repeats. A wide character may hold zero bytes without being zero.
static MergeInput random_input(Arena *arena, uint64_t *seed, MergeForm form)
{
    uint32_t size = random_below(seed, 150) * form.entry_size;
    uint8_t *bytes = arena_alloc(arena, size, 1);
    for (uint32_t at = 0; at + (form.is_strings ? form.entry_size : 0) < size; at += form.entry_size)
        bytes[at + random_below(seed, form.entry_size)] = (uint8_t)random_below(seed, 3);
    return (MergeInput){.bytes = bytes,
                        .size = size,
                        .entry_size = form.entry_size,
                        .alignment = form.alignment,
                        .is_strings = form.is_strings};
}

static uint32_t piece_size(const MergeInput *input, uint32_t start)
{
    static const uint8_t zeros[32];
    uint32_t last = start;
    while (input->is_strings && memcmp(input->bytes + last, zeros, input->entry_size) != 0)
        last += input->entry_size;
    return last + input->entry_size - start;
}

// Pieces are written once each, in the order in which they first appear.
static void check_against_model(Arena *arena, const MergeSet *set, const uint8_t *output, uint64_t size)
{
    NameMap places = {0};
    uint64_t end = 0;
    for (const MergeInput *input = set->inputs; input < set->inputs + set->input_count; input++) {
        for (uint32_t start = 0, length; start < input->size; start += length) {
            length = piece_size(input, start);
            void **place = name_map_at(arena, &places, input->bytes + start, length);
            if (!*place) {
                *place = (void *)(output + align_up(end, input->alignment));
                end = align_up(end, input->alignment) + length;
                assert_true(end <= size);
            }
            assert_memory_equal(*place, input->bytes + start, length);
            for (uint32_t i = 0; i < length; i++)
                assert_ptr_equal(output + merge_translate(input, start + i), (uint8_t *)*place + i);
        }
    }
    assert_int_equal(align_up(end, set->inputs->alignment), size);
}

static void merging_keeps_each_piece_once_and_every_offset_leads_to_it(void **state)
{
    enum { INPUT_COUNT = 60 };
    static const MergeForm forms[] = {{1, 1, true}, {1, 8, true},  {2, 2, true},
                                      {4, 4, true}, {4, 4, false}, {32, 32, false}};
    Worker *worker = *state;
    uint64_t seed = 2;
    pool_start(worker, THREADS);
    for (const MergeForm *form = forms; form < forms + COUNT_OF(forms); form++) {
        MergeSet set = {.inputs = NEW_ARRAY(&worker->arena, MergeInput, INPUT_COUNT),
                        .input_count = INPUT_COUNT};
        for (size_t i = 0; i < INPUT_COUNT; i++)
            set.inputs[i] = random_input(&worker->arena, &seed, *form);
        merge_pieces(worker, &set);

        uint32_t positions[INPUT_COUNT], size = 0;
        for (size_t i = 0; i < INPUT_COUNT; i++) {
            positions[i] = size;
            size = (uint32_t)align_up(size + set.inputs[i].merged_size, form->alignment);
        }
        merge_resolve(worker, &set, positions);
        uint8_t *output = arena_alloc(&worker->arena, size, 1);
        for (size_t i = 0; i < INPUT_COUNT; i++)
            merge_write(&set.inputs[i], output + positions[i]);
        check_against_model(&worker->arena, &set, output, size);
    }
}

// ---- Traversal ----

enum { NODE_COUNT = 60000, SEED_COUNT = 3 };

typedef struct Node {
    struct Node *edges[2];
    _Atomic bool is_marked;
    uint32_t visits;
    bool is_reachable;
} Node;

typedef struct {
    Node *nodes;
    Worklist *lists;
} Graph;

static void mark(Graph *graph, Worker *worker, Node *node)
{
    if (node && !atomic_exchange(&node->is_marked, true))
        VEC_PUSH(&worker->arena, &graph->lists[worker->index].nodes, node);
}

static void mark_seed(void *context, Worker *worker, uint32_t index)
{
    Graph *graph = context;
    mark(graph, worker, &graph->nodes[index]);
}

static void visit_nodes(void *context, Worker *worker, void *const *nodes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        Node *node = nodes[i];
        node->visits++;
        mark(context, worker, node->edges[0]);
        mark(context, worker, node->edges[1]);
    }
}

static void find_reachable(Arena *arena, Node *nodes)
{
    VEC(Node *) stack = {0};
    for (size_t i = 0; i < SEED_COUNT; i++)
        VEC_PUSH(arena, &stack, &nodes[i]);
    while (stack.count) {
        Node *node = stack.items[--stack.count];
        if (!node || node->is_reachable)
            continue;
        node->is_reachable = true;
        VEC_PUSH(arena, &stack, node->edges[0]);
        VEC_PUSH(arena, &stack, node->edges[1]);
    }
}

static void a_traversal_visits_what_is_reachable_once(void **state)
{
    Worker *worker = *state;
    uint64_t seed = 3;
    pool_start(worker, THREADS);
    // Long chains and a tangle with cycles each outlast a task's budget in their own way.
    for (int is_tangle = 0; is_tangle < 2; is_tangle++) {
        Graph graph = {NEW_ARRAY(&worker->arena, Node, NODE_COUNT),
                       NEW_ARRAY(&worker->arena, Worklist, THREADS)};
        for (size_t i = 0; i + SEED_COUNT + 1 < NODE_COUNT; i++) {
            graph.nodes[i].edges[0] =
                &graph.nodes[is_tangle ? random_below(&seed, NODE_COUNT) : i + SEED_COUNT + 1];
            graph.nodes[i].edges[1] = is_tangle ? &graph.nodes[random_below(&seed, NODE_COUNT)] : NULL;
        }
        traverse(worker, "mark", &(Traversal){SEED_COUNT, mark_seed, visit_nodes, &graph, graph.lists});

        find_reachable(&worker->arena, graph.nodes);
        uint32_t reached = 0;
        for (size_t i = 0; i < NODE_COUNT; i++) {
            assert_int_equal(graph.nodes[i].visits, graph.nodes[i].is_reachable);
            reached += graph.nodes[i].visits;
        }
        assert_in_range(reached, NODE_COUNT / 2, NODE_COUNT - 1000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKER_TEST(equal_keys_and_only_those_share_a_number_as_the_table_grows),
        WORKER_TEST(merging_keeps_each_piece_once_and_every_offset_leads_to_it),
        WORKER_TEST(a_traversal_visits_what_is_reachable_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
