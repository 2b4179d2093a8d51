#include "passes/worklist.h"

#include "base/pool.h"

#define BATCH 16
#define NODES_PER_TASK 32
// About a millisecond of work.
#define BUDGET 2048

typedef struct {
    const Traversal *traversal;
    VEC(void *) left_over;
} Round;

// Visits what lies above `floor` in this worker's list.
static void drain(const Traversal *traversal, Worker *worker, uint32_t floor)
{
    Worklist *list = &traversal->lists[worker->index];
    for (uint32_t spent = 0; spent < BUDGET && list->nodes.count > floor;) {
        void *batch[BATCH];
        uint32_t count = (uint32_t)min_u64(BATCH, list->nodes.count - floor);
        list->nodes.count -= count;
        memcpy((void *)batch, (void *)(list->nodes.items + list->nodes.count), count * sizeof *batch);
        traversal->visit(traversal->context, worker, batch, count);
        spent += count;
    }
}

static void seed_task(void *context, Worker *worker, uint32_t index)
{
    const Traversal *traversal = ((Round *)context)->traversal;
    uint32_t floor = traversal->lists[worker->index].nodes.count;
    traversal->seed(traversal->context, worker, index);
    drain(traversal, worker, floor);
}

static void left_over_task(void *context, Worker *worker, uint32_t index)
{
    const Round *round = context;
    const Traversal *traversal = round->traversal;
    uint32_t floor = traversal->lists[worker->index].nodes.count, first = index * NODES_PER_TASK;
    traversal->visit(traversal->context, worker, round->left_over.items + first,
                     (uint32_t)min_u64(NODES_PER_TASK, round->left_over.count - first));
    drain(traversal, worker, floor);
}

void traverse(Worker *worker, const char *name, const Traversal *traversal)
{
    Round round = {traversal};
    parallel_for(worker, name, traversal->seed_count, seed_task, &round);
    for (;;) {
        round.left_over.count = 0;
        for (uint32_t i = 0; i < worker->runtime->worker_count; i++) {
            VEC_EACH (node, &traversal->lists[i].nodes)
                VEC_PUSH(&worker->arena, &round.left_over, *node);
            traversal->lists[i].nodes.count = 0;
        }
        if (!round.left_over.count)
            return;
        parallel_for(worker, name, (round.left_over.count - 1) / NODES_PER_TASK + 1, left_over_task, &round);
    }
}
