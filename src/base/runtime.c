#include "base/runtime.h"

#include "base/pool.h"

#include <sys/mman.h>

void runtime_init(Runtime *runtime)
{
    *runtime = (Runtime){.worker_count = 1};
    heap_init(&runtime->heap);
    runtime->main = (Worker){.arena.heap = &runtime->heap, .runtime = runtime};
}

void runtime_destroy(Runtime *runtime)
{
    pool_stop(runtime);
    for (uint32_t i = 0; i < runtime->worker_count; i++)
        VEC_EACH (mapping, &runtime_worker(runtime, i)->mappings)
            munmap((void *)mapping->data, mapping->size);
    heap_destroy(&runtime->heap);
}

bool runtime_guard(Worker *worker, bool (*body)(Worker *worker, void *context), void *context)
{
    jmp_buf recovery;
    jmp_buf *outer = worker->arena.recovery;
    if (setjmp(recovery)) {
        worker->arena.recovery = outer;
        worker->runtime->out_of_memory = true;
        return false;
    }
    worker->arena.recovery = &recovery;
    bool succeeded = body(worker, context);
    worker->arena.recovery = outer;
    return succeeded;
}
