// Folding, tail merging and call-graph ordering, against slow and plain models of them.
#include "support.h"

#include "base/pool.h"
#include "passes/call_graph.h"
#include "passes/fold.h"
#include "passes/merge.h"

#define MOST_REFERENCES 2

typedef struct {
    uint8_t contents, label;
    uint32_t reference_count, references[MOST_REFERENCES];
} Node;

static Bytes node_contents(void *context, uint32_t node)
{
    return (Bytes){&((const Node *)context)[node].contents, 1};
}

static void describe_node(void *context, Worker *worker, uint32_t index, FoldDescription *description)
{
    (void)worker;
    const Node *node = (const Node *)context + index;
    fold_add_bytes(description, (Bytes){&node->label, 1});
    for (uint32_t i = 0; i < node->reference_count; i++)
        fold_add_reference(description, node->references[i]);
}

static uint32_t *fold_nodes(Worker *worker, Node *nodes, const uint32_t *outlines, uint32_t count)
{
    FoldList folds = fold_graph(worker, &(FoldGraph){count, outlines, node_contents, describe_node, nodes});
    uint32_t *survivors = NEW_ARRAY(&worker->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        survivors[i] = i;
    VEC_EACH (fold, &folds)
        survivors[fold->node] = fold->survivor;
    return survivors;
}

// Takes all pairs as equal, and strikes out those that cannot be until none is left to strike.
static bool *equal_pairs(Worker *worker, const Node *nodes, const uint32_t *outlines, uint32_t count)
{
    bool *is_equal =
        memset(NEW_ARRAY(&worker->arena, bool, (size_t)count *count), true, (size_t)count * count);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t pair = 0; pair < count * count; pair++) {
            uint32_t a = pair / count, b = pair % count;
            bool holds = outlines[a] && outlines[b] && nodes[a].contents == nodes[b].contents &&
                         nodes[a].label == nodes[b].label &&
                         nodes[a].reference_count == nodes[b].reference_count;
            for (uint32_t i = 0; holds && i < nodes[a].reference_count; i++)
                holds = is_equal[nodes[a].references[i] * count + nodes[b].references[i]];
            if (a != b && is_equal[pair] && !holds) {
                is_equal[pair] = false;
                changed = true;
            }
        }
    }
    return is_equal;
}

static void folding_finds_the_largest_equivalence(void **state)
{
    Worker *worker = *state;
    pool_start(worker, 3);
    uint64_t seed = 1, folded = 0;
    for (uint32_t round = 0; round < 60; round++) {
        // Several copies of one graph refer into each other, and then a few nodes are changed.
        uint32_t size = 1 + random_below(&seed, 30), copies = 1 + random_below(&seed, 5),
                 count = size * copies;
        Node *nodes = NEW_ARRAY(&worker->arena, Node, count);
        uint32_t *outlines = NEW_ARRAY(&worker->arena, uint32_t, count);
        for (uint32_t i = 0; i < count; i++) {
            nodes[i] = i >= size ? nodes[i - size]
                                 : (Node){(uint8_t)random_below(&seed, 2), 0,
                                          random_below(&seed, MOST_REFERENCES + 1)};
            for (uint32_t j = 0; j < MOST_REFERENCES; j++)
                nodes[i].references[j] =
                    (i >= size ? nodes[i].references[j] % size : random_below(&seed, size)) +
                    size * random_below(&seed, copies);
            outlines[i] = random_below(&seed, 100) ? 1U + nodes[i].contents : 0;
        }
        nodes[random_below(&seed, count)].label = round % 2;
        const uint32_t *survivors = fold_nodes(worker, nodes, outlines, count);
        const bool *is_equal = equal_pairs(worker, nodes, outlines, count);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t lowest = 0;
            while (!is_equal[i * count + lowest])
                lowest++;
            assert_int_equal(survivors[i], lowest);
            folded += lowest != i;
        }
    }
    assert_true(folded > 1000);
}

// Refining every class in every round would take billions of steps.
static void folding_follows_long_chains(void **state)
{
    enum { LENGTH = 40000 };
    Worker *worker = *state;
    Node *nodes = NEW_ARRAY(&worker->arena, Node, 2 * LENGTH);
    uint32_t *outlines = NEW_ARRAY(&worker->arena, uint32_t, 2 * LENGTH);
    for (uint32_t i = 0; i < 2 * LENGTH; i++) {
        nodes[i] = (Node){.reference_count = i % LENGTH != 0, .references = {i - 1}};
        outlines[i] = 1;
    }
    const uint32_t *survivors = fold_nodes(worker, nodes, outlines, 2 * LENGTH);
    for (uint32_t i = 0; i < 2 * LENGTH; i++)
        assert_int_equal(survivors[i], i % LENGTH);
}

static void tails_keep_every_string_and_waste_nothing(void **state)
{
    enum { INPUTS = 8, STRINGS = 40 };
    Worker *worker = *state;
    Arena *arena = &worker->arena;
    uint64_t seed = 2;
    MergeInput inputs[INPUTS];
    for (uint32_t i = 0; i < INPUTS; i++) {
        TextBuffer text = {0};
        for (uint32_t j = 0; j < STRINGS; j++) {
            for (uint32_t length = 1 + random_below(&seed, 24); length--;)
                text_append(arena, &text, random_below(&seed, 8) ? "a" : "b", 1);
            text_append(arena, &text, "", 1);
        }
        inputs[i] = (MergeInput){(const uint8_t *)text.items, text.count, 1, 0, 1, true};
    }
    MergeSet set = {.inputs = inputs, .input_count = INPUTS, .shares_tails = true};
    merge_pieces(worker, &set);
    uint32_t positions[INPUTS], size = 0;
    for (uint32_t i = 0; i < INPUTS; size += (uint32_t)inputs[i++].merged_size)
        positions[i] = size;
    merge_resolve(worker, &set, positions);
    char *merged = NEW_ARRAY(arena, char, size);
    for (uint32_t i = 0; i < INPUTS; i++)
        merge_write(&inputs[i], (uint8_t *)merged + positions[i]);
    for (uint32_t i = 0; i < INPUTS; i++)
        for (uint32_t offset = 0; offset < inputs[i].size; offset++)
            assert_string_equal(merged + merge_translate(&inputs[i], offset),
                                (const char *)inputs[i].bytes + offset);
    for (const char *text = merged, *end = merged + size; text < end; text += strlen(text) + 1) {
        assert_ptr_equal(memmem(merged, size, text, strlen(text) + 1), text);
        assert_null(memmem(text + 1, (size_t)(end - text - 1), text, strlen(text) + 1));
    }
}

// The calls within each of many scattered groups are far more frequent than those between groups.
static void orders_bring_groups_together(void **state)
{
    enum { GROUPS = 50, MEMBERS = 8, COUNT = GROUPS * MEMBERS };
    Arena *arena = &((Worker *)*state)->arena;
    uint64_t seed = 3, sizes[COUNT];
    CallGraph graph = {sizes, COUNT};
    for (uint32_t i = 0; i < COUNT; i++) {
        sizes[i] = 64 + random_below(&seed, 64);
        if (i >= GROUPS)
            VEC_PUSH(arena, &graph.calls, (Call){i - GROUPS, i, 10000 + random_below(&seed, 1000)});
        VEC_PUSH(arena, &graph.calls, (Call){random_below(&seed, COUNT), i, i >= GROUPS});
    }
    const uint32_t *orders[] = {order_by_call_chains(arena, &graph), order_by_cache_model(arena, &graph)};
    for (size_t method = 0; method < COUNT_OF(orders); method++) {
        bool is_placed[COUNT] = {0};
        for (uint32_t i = 0; i < COUNT; i++) {
            uint32_t function = orders[method][i];
            assert_false(is_placed[function]);
            is_placed[function] = true;
            assert_int_equal(function % GROUPS, orders[method][i - i % MEMBERS] % GROUPS);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKER_TEST(folding_finds_the_largest_equivalence),
        WORKER_TEST(folding_follows_long_chains),
        WORKER_TEST(tails_keep_every_string_and_waste_nothing),
        WORKER_TEST(orders_bring_groups_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
