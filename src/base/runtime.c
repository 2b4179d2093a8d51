#include "base/runtime.h"

#include "base/pool.h"
#include "base/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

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
    VEC_EACH (descriptor, &runtime->descriptors)
        if (*descriptor >= 0)
            close(*descriptor);
    heap_destroy(&runtime->heap);
}

int runtime_open(Worker *worker, const char *path, int flags, unsigned mode)
{
    VEC_RESERVE(&worker->arena, &worker->runtime->descriptors, 1);
    int descriptor = open(path, flags | O_CLOEXEC, mode);
    VEC_PUSH(&worker->arena, &worker->runtime->descriptors, descriptor);
    return descriptor;
}

int runtime_close(Worker *worker, int descriptor)
{
    VEC_EACH (known, &worker->runtime->descriptors)
        if (*known == descriptor)
            *known = -1;
    return close(descriptor) == 0 ? 0 : errno;
}

void runtime_discard_output(Runtime *runtime)
{
    const char *path = atomic_exchange(&runtime->partial_output, NULL);
    if (path)
        unlink(path);
}

bool runtime_enter_stage(Worker *worker, const char *name)
{
    Runtime *runtime = worker->runtime;
    trace_phase(worker, name);
    if (runtime->host.progress && !runtime->is_cancelled &&
        runtime->host.progress(runtime->host.context, name)) {
        runtime->is_cancelled = true;
        runtime->error_count++; // so that nothing takes it for a reason to start again
    }
    return !runtime->is_cancelled;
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
